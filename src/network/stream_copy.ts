import { Buffer } from "node:buffer";
import { LIMITS } from "../base/limits.ts";

export function isEventStream(contentType: string | null | undefined): boolean {
  return !!contentType?.startsWith("text/event-stream");
}

/** What has come of a body that may never end, up to the limit for a body. */
export class StreamCopy {
  readonly #chunks: Uint8Array[] = [];
  #size = 0;
  /** Whether it has ended, and all of it is here. */
  isWhole = false;

  add(chunk: Uint8Array): void {
    if ((this.#size += chunk.length) <= LIMITS.bodyBytes) this.#chunks.push(chunk);
  }

  /** Copies `response` as it is read. Unlike a clone, this lets its reader hang up. */
  tap(response: Response): Response {
    const copier = new TransformStream<Uint8Array, Uint8Array>({
      transform: (chunk, reader) => {
        this.add(chunk);
        reader.enqueue(chunk);
      },
      flush: () => void (this.isWhole = this.#size <= LIMITS.bodyBytes),
    });
    return new Response(response.body?.pipeThrough(copier), response);
  }

  get bytes(): Uint8Array {
    return new Uint8Array(Buffer.concat(this.#chunks));
  }
}
