/** Follows a spec's tabs for what its result should tell. On a kept tab it outlives each script. */
import { describeBytes } from "../../base/limits.ts";
import { clip } from "../../base/text.ts";
import type { Body, Driver, DriverEvents, Exchange } from "../../tab/driver.ts";
import { isPagesOwn, watchBreakdowns } from "../../tab/request_endings.ts";
import type { Redactor } from "../redaction/redactor.ts";
import { bodyStart, READ_BYTES } from "./body_start.ts";
import type { Happening, MeanwhileRecord } from "./schema.ts";
import { type Sighting, Tally } from "./tally.ts";

const TEXT_CHARS = 1000;

function placeOf({ stack, source }: DriverEvents["pageError"]): string | undefined {
  if (source?.url.startsWith("http")) return `${source.url}:${source.line + 1}`;
  return /(?:^\s+at (?:.*\()?|^[^\s@]*@)(https?:\S+?:\d+):\d+\)?$/m.exec(clip(stack ?? "", TEXT_CHARS))?.[1];
}

function describeDownload(body: Body): string {
  return "bytes" in body ? describeBytes(body.bytes.length) : body.reason;
}

export class MeanwhileWatcher {
  /** No script is running, so what happens is told as earlier. */
  isBetweenScripts = false;
  #tally = new Tally();
  readonly #bodies = new WeakMap<Happening, { exchange: Exchange; bytes: Uint8Array; isPartial: boolean }>();
  #toldUrl = "about:blank";

  #add(sighting: Sighting, key?: unknown): Happening {
    const text = sighting.text && clip(sighting.text, TEXT_CHARS);
    return this.#tally.add({ ...sighting, text, earlier: this.isBetweenScripts || undefined }, key);
  }

  /** Requests that differ only in their query count as repeats, as a poll's do. */
  #addRequest({ method, url }: Exchange, outcome: string): Happening {
    const [path] = url.split("?");
    const shown = clip(url, TEXT_CHARS);
    const entry = this.#add({ kind: "request", type: method, url: shown, outcome }, [method, path, outcome]);
    if (entry.url !== shown) entry.url = `${clip(path!, TEXT_CHARS)}?…`;
    return entry;
  }

  #onErrorStatus(exchange: Exchange): void {
    const entry = this.#addRequest(exchange, `${exchange.response!.status}`);
    exchange.body.then((body) => {
      const bytes = "bytes" in body ? body.bytes : body.partial;
      if (!bytes) return;
      const isPartial = !("bytes" in body) || bytes.length > READ_BYTES;
      this.#bodies.set(entry, { exchange, bytes: bytes.subarray(0, READ_BYTES), isPartial });
    });
  }

  #onPopup(popup: Driver): void {
    const entry = this.#add({ kind: "popup", url: clip(popup.frames()[0]?.url ?? "", TEXT_CHARS) }, popup.targetId);
    const follow = ({ frameId, url }: DriverEvents["navigationStarted"]) => {
      if (frameId === popup.frames()[0]?.id) entry.url = clip(url, TEXT_CHARS);
    };
    popup.events.on("navigationStarted", follow);
    popup.events.on("navigated", follow);
    popup.events.on("closed", () => entry.outcome = "closed");
    this.watch(popup);
  }

  /** Follows a tab and its popups. */
  watch(source: Pick<Driver, "events" | "frames">): void {
    const { events } = source;
    events.on("pageError", (error) => this.#add({ kind: "pageError", text: error.message, url: placeOf(error) }));
    // What the browser itself logs, such as its echo of a failed request, is another event.
    events.on("console", ({ level, text }) => {
      if (level === "error" || level === "assert") this.#add({ kind: "consoleError", text });
    });
    const isRefused = (exchange: Exchange) => (exchange.response?.status ?? 0) >= 400;
    events.on("response", (exchange) => isPagesOwn(exchange) && isRefused(exchange) && this.#onErrorStatus(exchange));
    watchBreakdowns({ events, frames: () => source.frames() }, (exchange, { reason, isCalledOff }) => {
      if (!isCalledOff && !isRefused(exchange)) this.#addRequest(exchange, reason);
    });
    events.on("dialog", async ({ dialog: { type, message }, answer }) => {
      const { accepted, promptText } = await answer;
      const entered = accepted && type === "prompt" && promptText ? clip(promptText, TEXT_CHARS) : undefined;
      this.#add({
        kind: "dialog",
        type,
        text: message,
        outcome: accepted ? "accepted" : "dismissed",
        promptText: entered,
      });
    });
    events.on("download", async ({ filename, body }) => {
      const entry = this.#add({ kind: "download", text: filename, outcome: "still arriving" });
      entry.outcome = describeDownload(await body);
    });
    events.on("popup", (popup) => this.#onPopup(popup));
  }

  /** All that has not been told yet, and whether `tab` has moved. The rest of its redaction is the record's. */
  take(tab: Pick<Driver, "frames">, redactor: Redactor): MeanwhileRecord {
    const url = tab.frames()[0]?.url ?? this.#toldUrl;
    const sum = this.#tally.sum((event) => {
      const body = this.#bodies.get(event);
      if (!body) return undefined;
      // First, since a secret could not be found once its text has been reshaped.
      const bytes = redactor.body(body.bytes, { mayEchoPassword: redactor.hasPasswords, isPartial: body.isPartial });
      return { text: bodyStart(body.exchange, bytes) };
    });
    if (url !== this.#toldUrl) sum.url = clip(url, TEXT_CHARS);
    this.#tally = new Tally();
    this.#toldUrl = url;
    return sum;
  }
}
