import { EnvironmentError, messageOf } from "../../base/errors.ts";
import { attemptWithin } from "../../base/progress.ts";

const LAST_ANSWERS_MS = 500;

/** Answers requests on loopback until it is disposed of. @throws {EnvironmentError} */
export function listen(
  port: number,
  handle: (request: Request) => Promise<Response>,
): AsyncDisposable & { origin: string } {
  const cutting = new AbortController();
  const answering = new Set<Promise<unknown>>();
  try {
    const options = { hostname: "127.0.0.1", port, signal: cutting.signal, onListen() {} };
    const server = Deno.serve(options, (request, { completed }) => {
      const answered: Promise<unknown> = completed.catch(() => {}).then(() => answering.delete(answered));
      answering.add(answered);
      return handle(request);
    });
    return {
      origin: `http://127.0.0.1:${server.addr.port}`,
      async [Symbol.asyncDispose]() {
        // A graceful shutdown would wait for as long as any client likes.
        await attemptWithin(LAST_ANSWERS_MS, () => Promise.all(answering));
        cutting.abort();
      },
    };
  } catch (error) {
    const cause = error instanceof Deno.errors.AddrInUse ? "it is in use" : messageOf(error);
    throw new EnvironmentError(`Cannot listen on port ${port}: ${cause}`, {
      next: "Choose another --port, or leave it out to get a free one",
    });
  }
}
