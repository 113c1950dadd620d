import type { Readable, Writable } from "node:stream";
import { PipeTransport } from "puppeteer-core/internal/node/PipeTransport.js";

/** Writes the commands of one turn together. Puppeteer makes two writes for each, and every write wakes the browser. */
export class BatchingTransport extends PipeTransport {
  #unsent = "";

  constructor(readonly toBrowser: Writable, fromBrowser: Readable, readonly onWrite?: () => void) {
    super(toBrowser, fromBrowser);
  }

  override send(message: string): void {
    if (!this.#unsent) queueMicrotask(() => this.#flush());
    this.#unsent += `${message}\0`;
  }

  #flush(): void {
    this.toBrowser.write(this.#unsent);
    this.#unsent = "";
    this.onWrite?.();
  }
}
