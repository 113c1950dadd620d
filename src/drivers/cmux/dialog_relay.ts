/**
 * Lets a script answer a page's dialogs one by one. cmux tells of a real dialog only by answering it, so the hook
 * raises two prompts for each: the first carries the question, and the second blocks the page until the answer.
 */
import * as z from "zod";
import type { Emitter } from "../../base/emitter.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import { DIALOG_MARK } from "../../page/cmux/wire.ts";
import { completeAnswer, type Dialog, type DialogAnswer } from "../../page/dialog_policy.ts";
import { DocumentGoneError, type DriverEvents } from "../../tab/driver.ts";
import type { PageChannel } from "./channel.ts";
import { dialogRelayScript } from "./scripts.ts";
import { parseJson } from "./socket/mod.ts";
import { hasCode } from "./surface.ts";

const POLL_MS = { withHandler: 40, without: 500 };
/** cmux replaces a page that has not answered a script for 10 s, and one of ours may have been waiting for 3. */
const HANDLER_PATIENCE_MS = 5000;
const SECOND_PROMPT_PATIENCE_MS = 2000;

const answered = z.object({ dialog: z.object({ default_text: z.string().nullish() }) });
const dialogSchema = z.object({
  type: z.enum(["alert", "confirm", "prompt"]),
  message: z.string(),
  defaultValue: z.string(),
});

export type DialogHandler = (dialog: Dialog) => Promise<DialogAnswer | undefined>;

export class DialogRelay implements Disposable {
  #handler: DialogHandler | undefined;
  /** Settles once the page knows whether there is a handler. */
  #told: Promise<void> | undefined;
  #wake = Promise.withResolvers<void>();
  readonly #life = new Progress();

  constructor(readonly channel: () => PageChannel, readonly events: Emitter<DriverEvents>) {}

  use(handler: DialogHandler | undefined): void {
    const hasChanged = !handler !== !this.#handler;
    this.#handler = handler;
    if (!hasChanged) return;
    // It never stops again: a page that comes back from the history's cache may still think that there is a handler.
    if (!this.#told) this.#listen();
    this.#wake.resolve();
    const tell = () => this.#tell(dialogRelayScript(!!handler));
    this.#told = (this.#told ?? Promise.resolve()).then(tell, tell);
    this.#told.catch(() => {});
  }

  async whenReady(progress: Progress): Promise<void> {
    if (this.#told) await progress.race(this.#told);
  }

  async #tell(script: string): Promise<void> {
    await this.channel().addStartScripts(this.#life, [script]);
    // Under a strict CSP, a new init script does not reach the document that is there.
    await this.channel().inline(this.#life, script)
      .catch((error) => error instanceof DocumentGoneError || Promise.reject(error));
  }

  async #listen(): Promise<void> {
    while (!this.#life.signal.aborted) {
      this.#wake = Promise.withResolvers();
      // The channel hears of whatever is wrong with cmux or the tab, and reports it.
      if (await this.#relayOne().catch(() => false)) continue;
      await this.#life.sleep(this.#handler ? POLL_MS.withHandler : POLL_MS.without, this.#wake.promise).catch(() => {});
    }
  }

  /** @returns The default text of the dialog that was pending, if one was. */
  #accept(progress: Progress, text = ""): Promise<string | undefined> {
    return this.channel().surface.request(progress, "browser.dialog.accept", { text }, answered).then(
      ({ dialog }) => dialog.default_text ?? "",
      (error) => hasCode(error, "not_found") ? undefined : Promise.reject(error),
    );
  }

  async #relayOne(): Promise<boolean> {
    const question = await this.#accept(this.#life);
    const dialog = question?.startsWith(DIALOG_MARK) && parseJson(question.slice(DIALOG_MARK.length), dialogSchema);
    if (!dialog) return false;
    const ask = async () => ({ chosen: await this.#handler?.(dialog).catch(() => undefined) });
    const outcome = await attemptWithin(HANDLER_PATIENCE_MS, ask, this.#life.signal);
    if (!outcome && !this.#life.signal.aborted) {
      const waited = `${HANDLER_PATIENCE_MS / 1000} s`;
      this.events.emit("note", `The dialog handler had not answered after ${waited}, so on cmux the policy did`);
    }
    const text = JSON.stringify(outcome?.chosen ? completeAnswer(dialog, outcome.chosen) : null);
    await attemptWithin(SECOND_PROMPT_PATIENCE_MS, (patience) => patience.poll(() => this.#accept(patience, text)));
    return true;
  }

  [Symbol.dispose](): void {
    this.#life.abort(new DocumentGoneError());
  }
}
