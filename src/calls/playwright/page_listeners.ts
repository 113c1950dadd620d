/** Sends a page's events to the listeners of a module. */
import { messageOf, TabspecError, UnsupportedError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { quote } from "../../base/text.ts";
import { completeAnswer, type Dialog, type DialogAnswer } from "../../page/dialog_policy.ts";
import type { Dialect, ScriptMessage, Stack } from "../../sandbox/messages.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { BridgeOptions } from "../bridge.ts";
import type { Remotes } from "../remotes.ts";
import { SOURCES } from "./events.ts";
import { fixedAnswer } from "./fixed_answer.ts";

type Listen = Extract<ScriptMessage, { type: "listen" }>;
type Ask = (dialog: Dialog, tab: number, dialect: Dialect) => Promise<DialogAnswer | undefined>;

const PLAYWRIGHT = { playwright: true } as const;

function describe({ accepted, promptText }: DialogAnswer): string {
  return !accepted ? "dismiss()" : `accept(${promptText === undefined ? "" : JSON.stringify(promptText)})`;
}

export class PageListeners {
  readonly #stops = new Map<string, () => void>();
  /** The latest change of the dialog listeners, while a forecast of their answer is in force. */
  #forecast: Listen | undefined;

  constructor(readonly remotes: Remotes, readonly options: BridgeOptions, readonly ask: Ask) {}

  update(message: Listen): void {
    const { tab: id, event, isOn } = message;
    const tab = this.remotes.tab(id);
    if (event === "dialog") {
      if (tab.driver.lacks.has("dialogHandlers")) return this.#answerBeforehand(message);
      return tab.driver.handleDialogs(isOn ? (dialog) => this.ask(dialog, id, PLAYWRIGHT) : undefined);
    }
    const key = `${id} ${event}`;
    this.#stops.get(key)?.();
    if (!isOn) return;
    const send = (value: unknown) =>
      this.options.send({
        type: "event",
        tab: id,
        event,
        value: this.remotes.forScript(value, PLAYWRIGHT),
        ...PLAYWRIGHT,
      });
    this.#stops.set(
      key,
      SOURCES[event](tab, this.remotes, ({ hand }) => {
        const value = hand();
        if (value instanceof Promise) value.then(send);
        else send(value);
      }),
    );
  }

  #answerBeforehand(message: Listen): void {
    const { tab: id, isOn, sources = [], at } = message;
    const { driver } = this.remotes.tab(id);
    const policy = fixedAnswer(sources);
    if (!this.#stops.has("dialog")) {
      this.#stops.set(
        "dialog",
        driver.events.on("dialog", ({ dialog, answer }) => {
          if (this.#forecast) this.#check(dialog, answer, id, this.#forecast.at);
        }),
      );
    }
    const latest = this.#forecast = { ...message, at: isOn ? at : this.#forecast?.at ?? at };
    const signal = this.options.signal();
    this.remotes.settings.queue(async () => {
      using progress = new Progress(signal);
      await driver.setDialogPolicy(progress, policy);
      if (isOn) return;
      // A dialog that came before the policy was taken back must still be checked.
      await driver.refresh(progress);
      if (this.#forecast === latest) this.#forecast = undefined;
    }, (error) => {
      if (!signal.aborted) this.options.fail(new TabspecError(`Cannot listen for "dialog": ${messageOf(error)}`), at);
    });
  }

  /** The page has had its answer. Unless the listeners give the same, it has not done what the spec says. */
  async #check(dialog: Dialog, applied: Promise<DialogAnswer>, tab: number, at: Stack): Promise<void> {
    const chosen = await this.ask(dialog, tab, PLAYWRIGHT).catch(() => undefined);
    const [meant, given] = [describe(completeAnswer(dialog, chosen ?? { accepted: false })), describe(await applied)];
    if (dialog.type === "alert" || meant === given) return;
    const { message, next } = unsupported("dialogHandlers");
    const what = `Cannot answer the ${dialog.type} ${quote(dialog.message)} with ${meant}, after ${given} was applied`;
    this.options.fail(new UnsupportedError(`${what}: ${message}`, { next }), at);
  }
}
