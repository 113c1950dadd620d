/** A `WebSocket` that connects to nothing by itself. The host says what the page hears from it. */
import type { Payload, SocketAct, SocketCommand, SocketNews, SocketReport } from "../protocol/sockets.ts";
import { payloadOf, Turns } from "./socket_turns.ts";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 } as const;
const MAX_REASON_BYTES = 123;
const NO_STATUS = 1005;

function addressOf(given: string | URL): string {
  const refuse = () => new DOMException(`Failed to construct 'WebSocket': invalid URL '${given}'`, "SyntaxError");
  const url = URL.parse(given, document.baseURI);
  if (!url || !/^(http|ws)s?:$/.test(url.protocol) || url.href.includes("#")) throw refuse();
  return url.href.replace(/^http/, "ws");
}

function isForScripts(code: number): boolean {
  return code === 1000 || (code >= 3000 && code < 5000);
}

/** Replaces the document's `WebSocket`. @returns What carries out the host's commands. */
export function installStandIn(report: (report: SocketReport) => void): (id: string, command: SocketCommand) => void {
  const Real = self.WebSocket;
  const obeying = new Map<string, (command: SocketCommand) => void>();
  // Math.random may be seeded, and then is the same in each document.
  const documentKey = crypto.getRandomValues(new Uint32Array(2)).join("-");
  let count = 0;

  class WebSocket extends EventTarget {
    binaryType: BinaryType = "blob";
    readonly #id = `${documentKey}-${count++}`;
    readonly #url: string;
    readonly #protocols: string[];
    readonly #handlers = new Map<string, EventListener | null>();
    #state: number = STATES.CONNECTING;
    #agreed = { protocol: "", extensions: "" };
    #real: InstanceType<typeof Real> | undefined;
    #passesThrough = false;
    /** Messages for a real socket that is not open yet. */
    readonly #unsent: Payload[] = [];
    readonly #turns = new Turns();

    constructor(url: string | URL, protocols: string | Iterable<string> = []) {
      super();
      this.#url = addressOf(url);
      this.#protocols = typeof protocols === "string" ? [protocols] : [...protocols ?? []];
      obeying.set(this.#id, (command) => this.#obey(command));
      report({ from: "constructor", id: this.#id, url: this.#url, protocols: this.#protocols });
    }

    static {
      for (const holder of [this, this.prototype]) Object.assign(holder, STATES);
      // A minifier renames the class, and libraries know a socket by these.
      Object.defineProperty(this, "name", { value: "WebSocket" });
      Object.defineProperty(this.prototype, Symbol.toStringTag, { value: "WebSocket", configurable: true });
      for (const type of ["open", "message", "error", "close"]) {
        Object.defineProperty(this.prototype, `on${type}`, {
          configurable: true,
          get(this: WebSocket) {
            return this.#handlers.get(type) ?? null;
          },
          set(this: WebSocket, handler: unknown) {
            if (!this.#handlers.has(type)) {
              this.addEventListener(type, (event) => this.#handlers.get(type)?.call(this, event));
            }
            this.#handlers.set(type, typeof handler === "function" ? handler as EventListener : null);
          },
        });
      }
    }

    get url(): string {
      return this.#url;
    }

    get readyState(): number {
      return this.#state;
    }

    get protocol(): string {
      return this.#agreed.protocol;
    }

    get extensions(): string {
      return this.#agreed.extensions;
    }

    get bufferedAmount(): number {
      return this.#real?.bufferedAmount ?? 0;
    }

    send(data: unknown): void {
      if (this.#state === STATES.CONNECTING) {
        const message = "Failed to execute 'send' on 'WebSocket': Still in CONNECTING state.";
        throw new DOMException(message, "InvalidStateError");
      }
      if (this.#state !== STATES.OPEN) return;
      const payload = payloadOf(data);
      const toAct = (data: Payload): SocketAct => ({ type: "message", data });
      this.#inTurn(payload instanceof Promise ? payload.then(toAct) : toAct(payload));
    }

    close(code?: number, reason?: string): void {
      const failure = "Failed to execute 'close' on 'WebSocket'";
      if (code !== undefined && !isForScripts(Number(code))) {
        throw new DOMException(`${failure}: the code must be 1000, or from 3000 to 4999`, "InvalidAccessError");
      }
      if (new TextEncoder().encode(reason).length > MAX_REASON_BYTES) {
        throw new DOMException(`${failure}: the reason is over ${MAX_REASON_BYTES} bytes`, "SyntaxError");
      }
      if (this.#state >= STATES.CLOSING) return;
      this.#state = STATES.CLOSING;
      this.#inTurn({ type: "close", code: code && Number(code), reason: reason?.toString(), wasClean: true });
    }

    #inTurn(act: SocketAct | Promise<SocketAct>): void {
      this.#turns.take(
        act,
        (act) => this.#passesThrough ? this.#toServer(act) : report({ from: "page", id: this.#id, act }),
      );
    }

    #obey(command: SocketCommand): void {
      if (command.to === "page") this.#toPage(command.news);
      else if (command.to === "server") this.#toServer(command.act);
      else this.#connect(command.passesThrough);
    }

    #toPage(news: SocketNews): void {
      if (this.#state === STATES.CLOSED) return;
      if (news.type === "close") {
        this.#state = STATES.CLOSED;
        const { code = NO_STATUS, reason, wasClean } = news;
        this.dispatchEvent(new CloseEvent("close", { code, reason, wasClean }));
      } else if (news.type === "error") {
        this.dispatchEvent(new Event("error"));
      } else if (news.type === "open" && this.#state === STATES.CONNECTING) {
        [this.#state, this.#agreed] = [STATES.OPEN, news];
        this.dispatchEvent(new Event("open"));
      } else if (news.type === "message" && this.#state === STATES.OPEN) {
        const data = typeof news.data === "string" ? news.data : this.#asBinaryType(news.data.slice());
        this.dispatchEvent(new MessageEvent("message", { data, origin: new URL(this.#url).origin }));
      }
    }

    #asBinaryType(bytes: Uint8Array<ArrayBuffer>): Blob | ArrayBuffer {
      return this.binaryType === "blob" ? new Blob([bytes]) : bytes.buffer;
    }

    #toServer(act: SocketAct): void {
      const real = this.#real;
      if (act.type === "close") real?.close(act.code && isForScripts(act.code) ? act.code : undefined, act.reason);
      else if (real?.readyState === STATES.CONNECTING) this.#unsent.push(act.data);
      else if (real?.readyState === STATES.OPEN) real.send(act.data as string | Uint8Array<ArrayBuffer>);
    }

    #connect(passesThrough: boolean): void {
      this.#passesThrough = passesThrough;
      const tell = (news: SocketNews) =>
        passesThrough ? this.#toPage(news) : report({ from: "server", id: this.#id, news });
      let real: InstanceType<typeof Real>;
      try {
        real = this.#real = new Real(this.#url, this.#protocols);
      } catch {
        // As for mixed content. It is too late to throw it at the page.
        tell({ type: "error" });
        return tell({ type: "close", code: 1006, wasClean: false });
      }
      real.binaryType = "arraybuffer";
      real.onopen = () => {
        for (const data of this.#unsent.splice(0)) this.#toServer({ type: "message", data });
        tell({ type: "open", protocol: real.protocol, extensions: real.extensions });
      };
      real.onmessage = ({ data }) =>
        tell({ type: "message", data: typeof data === "string" ? data : new Uint8Array(data) });
      real.onerror = () => tell({ type: "error" });
      real.onclose = ({ code, reason, wasClean }) => tell({ type: "close", code, reason, wasClean });
      if (passesThrough && this.#state === STATES.CLOSING) real.close();
    }
  }

  Object.assign(self, { WebSocket });
  return (id, command) => obeying.get(id)?.(command);
}
