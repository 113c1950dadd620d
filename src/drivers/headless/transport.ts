import type { Readable, Writable } from "node:stream";
import { setImmediate } from "node:timers";
import type { ConnectionTransport } from "puppeteer-core";

const ONLY_WAITS = '{"method":"Runtime.getIsolateId"';

/** Chromium's pipes, on which NUL ends a message. Every write wakes the browser, so those of one turn go together. */
export class BatchingTransport implements ConnectionTransport {
  onmessage?: (message: string) => void;
  onclose?: () => void;
  /** How many commands have gone out, other than the one that only waits for a renderer. */
  commands = 0;
  #unsent = "";
  #unfinished = "";

  constructor(readonly toBrowser: Writable, readonly fromBrowser: Readable, readonly onWrite?: () => void) {
    fromBrowser.setEncoding("utf8").on("data", (text) => this.#receive(text)).on("close", () => this.onclose?.());
    // A broken pipe means that the browser has ended, which is reported with its cause.
    for (const pipe of [toBrowser, fromBrowser]) pipe.on("error", () => {});
  }

  send(message: string): void {
    if (!message.startsWith(ONLY_WAITS)) this.commands++;
    if (!this.#unsent) queueMicrotask(() => this.#flush());
    this.#unsent += `${message}\0`;
  }

  close(): void {
    this.toBrowser.destroy();
    this.fromBrowser.destroy();
  }

  #flush(): void {
    this.toBrowser.write(this.#unsent);
    this.#unsent = "";
    this.onWrite?.();
  }

  #receive(text: string): void {
    const messages = text.split("\0");
    messages[0] = this.#unfinished + messages[0];
    this.#unfinished = messages.pop()!;
    // A turn each, so that whoever awaits a reply goes on before the events that follow it.
    for (const message of messages) setImmediate(() => this.onmessage?.(message));
  }
}
