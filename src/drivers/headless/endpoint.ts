/** A DevTools URL. Any part of it but the host may be a token, so no message shows more than that. */
import { EnvironmentError, messageOf } from "../../base/errors.ts";
import { toBase64 } from "../../base/value_codec.ts";

const NEXT = "Start Chromium with --remote-debugging-port=9222, and pass --connect http://localhost:9222";

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export class Endpoint {
  readonly #url: URL;
  readonly #headers: Record<string, string> = {};
  readonly hostname: string;
  readonly shown: string;

  constructor(given: string) {
    const url = this.#url = new URL(given);
    if (url.username || url.password) {
      const pair = new TextEncoder().encode(`${decoded(url.username)}:${decoded(url.password)}`);
      this.#headers.authorization = `Basic ${toBase64(pair)}`;
    }
    url.username = url.password = url.hash = "";
    this.hostname = url.hostname;
    this.shown = url.origin;
  }

  /** @throws {EnvironmentError} */
  async open(signal: AbortSignal): Promise<WebSocket> {
    try {
      const url = this.#url.protocol.startsWith("ws") ? this.#url : await this.#discover(signal);
      // The DOM's types hide Deno's options.
      const Socket = WebSocket as unknown as new (url: URL, options: { headers: Record<string, string> }) => WebSocket;
      const socket = new Socket(url, { headers: this.#headers });
      return await new Promise((resolve, reject) => {
        const giveUp = () => {
          reject(signal.reason);
          socket.close();
        };
        signal.addEventListener("abort", giveUp);
        socket.onopen = () => {
          signal.removeEventListener("abort", giveUp);
          resolve(socket);
        };
        socket.onerror = (event) => reject(new Error((event as ErrorEvent).message));
      });
    } catch (error) {
      throw this.failure(messageOf(error instanceof TypeError && error.cause || error));
    }
  }

  failure(cause: string): EnvironmentError {
    const safe = /refused|tcp connect error/i.test(cause)
      ? "nothing listens there"
      : cause.replace(/\b(http|ws)s?:\/\/\S+/g, this.shown);
    return new EnvironmentError(`Cannot connect to the browser at ${this.shown}: ${safe}`, { next: NEXT });
  }

  async #discover(signal: AbortSignal): Promise<URL> {
    const asked = new URL(this.#url);
    asked.pathname = asked.pathname.replace(/(\/json\/version)?\/?$/, "/json/version");
    const response = await fetch(asked, { headers: this.#headers, signal });
    const text = await response.text();
    if (/Host header/.test(text)) throw new Error("Chromium answers only to an IP address or localhost");
    if (!response.ok) throw new Error(`it answers with status ${response.status}`);
    const named = URL.parse(/"webSocketDebuggerUrl"\s*:\s*"(.*?)"/.exec(text)?.[1]?.replaceAll("\\/", "/") ?? "");
    if (!named) throw new Error("it is not a DevTools endpoint");
    // Behind a tunnel or a proxy, the browser does not know the address at which we reach it.
    const url = new URL(this.#url.origin.replace(/^http/, "ws") + named.pathname + named.search);
    for (const [name, value] of this.#url.searchParams) url.searchParams.set(name, value);
    return url;
  }
}
