/** Requests, replies and events over the pipes of the gjs program. */
import { messageOf } from "../../base/errors.ts";
import { LineSplitter } from "../../base/lines.ts";
import { messageSchema, type ViewMessage } from "./messages.ts";
import type { Program } from "./program.ts";

const MAX_LINE_BYTES = 500 * 1024 * 1024;

export class Connection {
  /** By the id of their view. */
  readonly listeners = new Map<number, (message: ViewMessage) => void>();
  /** Resolves with the cause. */
  readonly ended: Promise<string>;

  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  #lastId = 0;
  #cause: string | undefined;

  constructor(program: Program) {
    this.#writer = program.child.stdin.getWriter();
    this.#read(program.child.stdout).catch((error) => {
      this.#cause = `WebKit's messages cannot be read: ${messageOf(error)}`;
      return program[Symbol.asyncDispose]();
    });
    this.ended = program.ended.then(async (exit) => {
      const cause = this.#cause ??= exit;
      for (const { reject } of this.#pending.values()) reject(new Error(cause));
      this.#pending.clear();
      await this.#writer.abort().catch(() => {});
      return cause;
    });
  }

  request(method: string, params: object): Promise<unknown> {
    if (this.#cause !== undefined) return Promise.reject(new Error(this.#cause));
    const id = ++this.#lastId;
    const reply = Promise.withResolvers<unknown>();
    this.#pending.set(id, reply);
    // A write fails only when the program has ended, which rejects the reply.
    this.#writer.write(new TextEncoder().encode(`${JSON.stringify({ id, method, params })}\n`)).catch(() => {});
    return reply.promise;
  }

  async #read(output: ReadableStream<Uint8Array>): Promise<void> {
    const splitter = new LineSplitter(MAX_LINE_BYTES);
    for await (const chunk of output) {
      // Libraries print to this stream too.
      for (const line of splitter.push(chunk)) if (line.startsWith('{"')) this.#receive(line);
    }
  }

  #receive(line: string): void {
    const message = messageSchema.parse(JSON.parse(line));
    if ("view" in message) return this.listeners.get(message.view)?.(message);
    const reply = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if ("error" in message) reply?.reject(new Error(message.error));
    else reply?.resolve(message.result);
  }
}
