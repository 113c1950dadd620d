/** The bytes of what a page receives. */
import { LIMITS } from "../../base/limits.ts";
import { disguise } from "./disguise.ts";
import type { Arrived } from "./wire.ts";

const Native = { Response, ReadableStream, Uint8Array };
export const TOO_LARGE: Arrived = { missing: "tooLarge", reason: "it is over the limit for a body" };

function joined(chunks: Uint8Array[], size: number): Uint8Array {
  const bytes = new Native.Uint8Array(size);
  for (let i = 0, at = 0; i < chunks.length; at += chunks[i++]!.length) bytes.set(chunks[i]!, at);
  return bytes;
}

/** Copies a stream on its way to the page. A clone would keep the connection open after the page has cancelled it. */
export function tapped(response: Response, finish: (body: Arrived) => void): Response {
  const reader = response.body!.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  let isCancelled = false;
  const end = (reason?: string) =>
    finish(
      size > LIMITS.bodyBytes
        ? TOO_LARGE
        : reason
        ? { missing: "incomplete", reason, partial: joined(chunks, size) }
        : { bytes: joined(chunks, size) },
    );
  const body = new Native.ReadableStream<Uint8Array>({
    async start(page) {
      try {
        for (let chunk; (chunk = (await reader.read()).value); page.enqueue(chunk)) {
          if ((size += chunk.length) <= LIMITS.bodyBytes) chunks[chunks.length] = chunk.slice();
        }
        end(isCancelled ? "the page aborted it" : undefined);
        if (!isCancelled) page.close();
      } catch (error) {
        end(`${error}`);
        page.error(error);
      }
    },
    cancel: (reason) => (isCancelled = true, reader.cancel(reason)),
  });
  const { url, redirected, type } = response;
  return disguise(new Native.Response(body, response), { url, redirected, type });
}

/** Reads a body of ours, and stops at the limit. */
export async function readAll(source: Response): Promise<Arrived> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    const reader = source.body?.getReader();
    for (let chunk; (chunk = (await reader?.read())?.value);) {
      chunks[chunks.length] = chunk;
      if ((size += chunk.length) <= LIMITS.bodyBytes) continue;
      reader!.cancel();
      return TOO_LARGE;
    }
  } catch (error) {
    return { missing: "incomplete", reason: `${error}` };
  }
  return { bytes: joined(chunks, size) };
}
