/** An `EventSource` that reads through `fetch`, since the engine's own shows neither its response nor its bytes. */
import { flushMicrotasks } from "../synthetic/events.ts";
import type { Reporter } from "./hub.ts";
import { construct, quietly } from "./natives.ts";

const [CONNECTING, OPEN, CLOSED] = [0, 1, 2];
const RETRY_MS = 3000;
const HANDLED = ["open", "message", "error"];

const Native = { EventSource, Request, URL, TextDecoder, Event, MessageEvent, AbortController, setTimeout };
const { defineProperties, setPrototypeOf } = Object;

type Send = (request: Request) => Promise<Response>;

/** @returns A function to give each piece of a stream's text to. */
function parser(onField: (name: string, value: string) => void, onBlank: () => void): (text: string) => void {
  let rest = "";
  let endedInCr = false;
  return (text) => {
    const lines = (rest + (endedInCr ? text.replace(/^\n/, "") : text)).split(/\r\n?|\n/);
    if (text) endedInCr = text.endsWith("\r");
    rest = lines.pop()!;
    for (const line of lines) {
      const [, name, value = ""] = /^([^:]*)(?:: ?(.*))?$/s.exec(line)!;
      if (line) onField(name!, value);
      else onBlank();
    }
  };
}

class FetchedSource extends EventTarget {
  #state = CONNECTING;
  #lastEventId = "";
  #retryMs = RETRY_MS;
  readonly #closing = new Native.AbortController();

  constructor(url: string, withCredentials: boolean, send: Send) {
    super();
    const close = () => {
      this.#state = CLOSED;
      this.#closing.abort();
    };
    defineProperties(this, {
      url: { value: url },
      withCredentials: { value: withCredentials },
      readyState: { get: () => this.#state },
      close: { value: close, writable: true, configurable: true },
    });
    for (const type of HANDLED) {
      let handler: ((event: Event) => void) | null = null;
      const listener = (event: Event) => handler?.call(this, event);
      const set = (value: unknown) => {
        handler = typeof value === "function" ? value as typeof handler : null;
        this.addEventListener(type, listener);
      };
      defineProperties(this, { [`on${type}`]: { get: () => handler, set, configurable: true } });
    }
    this.#connect(url, withCredentials, send);
  }

  async #connect(url: string, withCredentials: boolean, send: Send): Promise<void> {
    let tellsId = true;
    while (this.#state !== CLOSED) {
      let isRefused = false;
      const idBytes: string = tellsId ? unescape(encodeURIComponent(this.#lastEventId)) : "";
      try {
        const response = await send(
          new Native.Request(url, {
            headers: { accept: "text/event-stream", ...idBytes && { "last-event-id": idBytes } },
            credentials: withCredentials ? "include" : "same-origin",
            cache: "no-store",
            signal: this.#closing.signal,
          }),
        );
        tellsId = true;
        isRefused = response.status !== 200 || !/^text\/event-stream/i.test(response.headers.get("content-type") ?? "");
        if (!isRefused) await this.#read(response);
      } catch {
        // With `fetch`, that header needs another origin's consent. So after a failure, the next try goes without.
        tellsId = !idBytes || url.startsWith(`${origin}/`);
      }
      this.#become(isRefused ? CLOSED : CONNECTING, "error");
      await new Promise((resolve) => Native.setTimeout.call(self, resolve, this.#retryMs));
    }
  }

  #become(state: number, type: string): void {
    if (this.#state === CLOSED) return;
    this.#state = state;
    this.dispatchEvent(new Native.Event(type));
  }

  async #read({ body, url }: Response): Promise<void> {
    this.#become(OPEN, "open");
    const { origin } = new Native.URL(url);
    const due: MessageEvent[] = [];
    let [type, data, lastEventId] = ["", [] as string[], this.#lastEventId];
    const parse = parser((name, value) => {
      if (name === "event") type = value;
      if (name === "data") data.push(value);
      if (name === "id" && !value.includes("\0")) lastEventId = value;
      if (name === "retry" && /^\d+$/.test(value)) this.#retryMs = Number(value);
    }, () => {
      this.#lastEventId = lastEventId;
      if (data.length) {
        due.push(new Native.MessageEvent(type || "message", { data: data.join("\n"), origin, lastEventId }));
      }
      [type, data] = ["", []];
    });
    const [reader, decoder] = [body!.getReader(), new Native.TextDecoder()];
    for (let chunk; (chunk = (await reader.read()).value);) {
      parse(decoder.decode(chunk, { stream: true }));
      for (const event of due.splice(0)) {
        if (this.#state === CLOSED) return;
        this.dispatchEvent(event);
        await flushMicrotasks();
      }
    }
  }
}

export function watchEventSources(reporter: Reporter, isOn: () => boolean): void {
  self.EventSource = new Proxy(Native.EventSource, {
    construct(target, args, as) {
      const url = quietly(() => new Native.URL(`${args[0]}`, document.baseURI).href);
      if (!isOn() || !url?.startsWith("http") || !args.length) return construct(target, args, as);
      const source = new FetchedSource(
        url,
        !!args[1]?.withCredentials,
        (request) => reporter.send!(request, "eventsource"),
      );
      return setPrototypeOf(source, as.prototype);
    },
  });
}
