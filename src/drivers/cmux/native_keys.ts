/** Sends keys as real ones, where cmux can, and leaves the rest of the input to the page's tools. */
import type { Progress } from "../../base/progress.ts";
import { type InputEvent, type KeyInput, MODIFIER_BITS } from "../../page/input_events.ts";
import { DocumentGoneError } from "../../tab/driver.ts";
import type { PageChannel } from "./channel.ts";
import type { PageTools } from "./page_tools.ts";
import { anyResult } from "./surface.ts";

/**
 * The keys that do the same on macOS as elsewhere. There Tab skips links and buttons, Home and End only scroll, and
 * Escape has a keypress. Chords stay synthetic too: real ones would reach the user's clipboard and cmux's shortcuts.
 */
const PLAIN_KEY = /^([ -~]|Enter|Backspace|Delete|Shift|Arrow\w+)$/;
const NUMPAD_OR_RIGHT = 2;

function isKey(event: InputEvent | undefined): event is KeyInput {
  return event?.type === "keyDown" || event?.type === "keyUp";
}

export class NativeKeys {
  /** The codes of the keys that cmux holds down. */
  readonly #held = new Set<string>();

  constructor(readonly channel: () => PageChannel, readonly tools: PageTools) {}

  /** As {@link PageTools.input}. */
  async input(progress: Progress, events: readonly InputEvent[], then: string): Promise<string | undefined> {
    const doc = this.channel().lastJobDoc || this.channel().doc;
    const left = [...events];
    let hasSentKeys = false;
    try {
      while (true) {
        const start = left.findIndex((event) => this.#isNative(event));
        if (start < 0) break;
        if (start) await this.tools.input(progress, left.splice(0, start), '""');
        const isReady = await this.tools.use(progress, "expectKeys()", doc);
        if (isReady === undefined) throw new DocumentGoneError();
        if (!isReady && left[0]!.type === "keyDown") break;
        hasSentKeys = true;
        const sent = await this.#sendRun(progress, left, doc);
        if (await this.tools.use(progress, `awaitKeys(${sent})`, doc) === undefined) return undefined;
      }
      return await this.tools.input(progress, left, hasSentKeys ? `courier.lingerAfter(${then})` : then);
    } catch (error) {
      // The input so far has made the page leave. It must not be sent again.
      if (error instanceof DocumentGoneError && left.length < events.length) return undefined;
      throw error;
    } finally {
      for (const event of left) {
        if (event.type === "keyUp" && this.#held.has(event.code)) await this.#send(progress, event).catch(() => {});
      }
    }
  }

  #isNative(event: InputEvent | undefined): event is KeyInput {
    if (!isKey(event)) return false;
    const { type, key, code, location, modifiers, repeat } = event;
    if (type === "keyUp") return this.#held.has(code);
    const realModifiers = key === "Shift" || this.#held.has("ShiftLeft") ? MODIFIER_BITS.Shift : 0;
    return PLAIN_KEY.test(key) && location < NUMPAD_OR_RIGHT && modifiers === realModifiers && !repeat;
  }

  /** Takes real keys from the start of `left`. @returns How many events the page is to see. */
  async #sendRun(progress: Progress, left: InputEvent[], doc: string): Promise<number> {
    let sent = 0;
    for (let [event] = left; this.channel().doc === doc; [event] = left) {
      if (event?.type === "pause") await progress.sleep(event.ms);
      else if (!this.#isNative(event)) break;
      else {
        await this.#send(progress, event);
        sent++;
      }
      left.shift();
    }
    return sent;
  }

  async #send(progress: Progress, { type, key, code }: KeyInput): Promise<void> {
    if (type === "keyUp") this.#held.delete(code);
    else this.#held.add(code);
    const params = { key: key === " " ? "Space" : key };
    await this.channel().surface.request(progress, `browser.${type.toLowerCase()}`, params, anyResult);
  }
}
