/** A browser takes a held request's answer only whole. An event stream that is to stay open must come over a connection. */
import { Buffer } from "node:buffer";
import { headerPairs, type Reply } from "../tab/interception.ts";
import type { Cue, Cues } from "./har/cues.ts";
import { headerAsBytes } from "./header_bytes.ts";

/** A stream that had not ended when it was recorded. */
export interface OpenReply extends Reply {
  /** What some of its events wait for, by their place in the body. */
  cues: Record<number, Cue>;
}

export function isOpenReply(reply: Reply): reply is OpenReply {
  return "cues" in reply;
}

function play({ body, cues }: OpenReply, given: Cues): ReadableStream<Uint8Array> {
  const events = Buffer.from(body).toString().split(/(?<=\n\n)/);
  let next = 0;
  let stop: () => void;
  return new ReadableStream({
    start(page) {
      const advance = () => {
        while (next < events.length && given.has(cues[next])) page.enqueue(new TextEncoder().encode(events[next++]));
      };
      stop = given.events.on("given", advance);
      advance();
    },
    cancel: () => stop(),
  });
}

export class StreamServer implements AsyncDisposable {
  readonly #offers = new Map<string, () => Response>();
  readonly #closing = new AbortController();
  readonly #server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, signal: this.#closing.signal, onListen() {} },
    ({ url }) => {
      const respond = this.#offers.get(url);
      this.#offers.delete(url);
      return respond?.() ?? new Response(null, { status: 404 });
    },
  );
  readonly host: string = `127.0.0.1:${this.#server.addr.port}`;

  /** @returns A URL that gives `reply` once. */
  offer(reply: OpenReply, given: Cues): string {
    const url = `http://${this.host}/${crypto.randomUUID()}`;
    const headers = headerPairs(reply.headers).map(([name, value]) => [name, headerAsBytes(value)] as [string, string]);
    this.#offers.set(url, () => new Response(play(reply, given), { status: reply.status, headers }));
    return url;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    await this.#server.finished;
  }
}
