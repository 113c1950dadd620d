/** A browser takes a held request's answer only whole. One that is to break off halfway must come over a connection. */
import { Buffer } from "node:buffer";
import { type BrokenReply, headerPairs } from "../tab/interception.ts";
import { headerAsBytes } from "./header_bytes.ts";

function onTheWire({ status, statusText = "", headers, body, isChunked }: BrokenReply): Uint8Array {
  const lines = [
    `HTTP/1.1 ${status} ${statusText}`,
    ...headerPairs({ ...headers, "cache-control": "no-store" }).map(([name, value]) => `${name}: ${value}`),
    isChunked ? "transfer-encoding: chunked" : `content-length: ${body.length + 1}`,
    "",
    ...isChunked ? [(body.length + 1).toString(16)] : [],
  ];
  const head = lines.map((line) => `${headerAsBytes(line).replace(/[\r\n]/g, " ")}\r\n`).join("");
  return Buffer.concat([Buffer.from(head, "latin1"), body]);
}

export class BreakingServer implements Disposable {
  readonly #listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  readonly #replies = new Map<string, BrokenReply>();
  readonly #closing = new AbortController();
  readonly host: string = `127.0.0.1:${this.#listener.addr.port}`;

  constructor() {
    this.#accept().catch(() => {});
  }

  /** @returns A URL that gives `reply` once. */
  offer(reply: BrokenReply): string {
    const id = crypto.randomUUID();
    this.#replies.set(id, reply);
    return `http://${this.host}/${id}`;
  }

  async #accept(): Promise<void> {
    // The browser may give up a connection at any moment.
    for await (const connection of this.#listener) this.#serve(connection).catch(() => {});
  }

  async #serve(accepted: Deno.TcpConn): Promise<void> {
    using connection = accepted;
    const decoder = new TextDecoder();
    let start = "";
    // Reads to the end, since closing with a request unread would reset the connection and lose the reply.
    const answering = new WritableStream<Uint8Array>({
      write: async (chunk) => {
        if (start.includes("\n") || !(start += decoder.decode(chunk)).includes("\n")) return;
        const id = /^\S+ \/(\S+)/.exec(start)?.[1] ?? "";
        const reply = this.#replies.get(id);
        this.#replies.delete(id);
        if (reply) await connection.writable.getWriter().write(onTheWire(reply));
        await connection.closeWrite();
      },
    });
    await connection.readable.pipeTo(answering, { signal: this.#closing.signal });
  }

  [Symbol.dispose](): void {
    this.#closing.abort();
    this.#listener.close();
  }
}
