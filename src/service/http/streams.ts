/** Answers that go on. They are produced only as fast as the client reads. */
import { Progress } from "../../base/progress.ts";

/** Clients give up on an answer that is silent for long. */
const HEARTBEAT_MS = 15_000;

export function streamingResponse(
  { headers, heartbeat, until }: { headers: Record<string, string>; heartbeat: string; until?: AbortSignal },
  produce: (progress: Progress) => AsyncGenerator<string>,
): Response {
  const progress = new Progress(until);
  const pieces = produce(progress);
  let next: Promise<IteratorResult<string>> | undefined;
  let isCancelled = false;
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const beat = Promise.withResolvers<undefined>();
      const timer = setTimeout(() => beat.resolve(undefined), HEARTBEAT_MS);
      next ??= pieces.next().catch(() => ({ done: true, value: undefined }));
      const piece = await Promise.race([next, beat.promise]);
      clearTimeout(timer);
      if (piece) next = undefined;
      if (piece?.done) progress[Symbol.dispose]();
      if (isCancelled) return;
      if (piece?.done) controller.close();
      else controller.enqueue(new TextEncoder().encode(piece?.value ?? heartbeat));
    },
    cancel() {
      isCancelled = true;
      progress.abort(new Error("the client has gone"));
      progress[Symbol.dispose]();
      pieces.return(undefined).catch(() => {});
    },
  });
  return new Response(body, { headers: { ...headers, "cache-control": "no-store, no-transform" } });
}

/** Server-sent events. */
export function eventStream(
  produce: (progress: Progress) => AsyncGenerator<{ event: string; data: object }>,
  until?: AbortSignal,
): Response {
  const options = { headers: { "content-type": "text/event-stream" }, heartbeat: ":\n\n", until };
  return streamingResponse(options, async function* (progress) {
    for await (const { event, data } of produce(progress)) yield `event: ${event}\ndata: ${JSON.stringify(data)}\n\n`;
  });
}
