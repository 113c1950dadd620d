/** Reads a turn from a request's body, and answers while it does. */
import { explain, TabspecError } from "../../base/errors.ts";
import { MiB } from "../../base/limits.ts";
import { LineSplitter, LineTooLongError } from "../../base/lines.ts";
import { OutOfTime, Progress } from "../../base/progress.ts";
import { DRAINED_BYTES, parseJson } from "../http/answers.ts";
import { streamingResponse } from "../http/streams.ts";
import type { LiveTurn } from "./live_turn.ts";
import { STOPPED, type ThreadService } from "./thread_service.ts";
import { turnEventSchema } from "./transcript.ts";

const MAX_LINE_BYTES = MiB;
const SILENT_MINUTES = 30;
/** The last line needs no line end of its own. */
const LINE_END = new Uint8Array([10]);

type Body = ReadableStreamDefaultReader<Uint8Array>;

/** @returns Why the turn broke off, if it did. */
async function readLines(body: Body, stopping: AbortSignal, take: (line: string) => void): Promise<string | undefined> {
  const splitter = new LineSplitter(MAX_LINE_BYTES);
  let number = 1;
  try {
    for (let isDone = false; !isDone;) {
      using silence = new Progress(stopping, SILENT_MINUTES * 60_000);
      const { done, value = LINE_END } = await silence.race(body.read());
      isDone = done;
      // In pieces, so that a line that is too long takes no earlier one with it.
      for (let at = 0; at < value.length; at += MAX_LINE_BYTES) {
        for (const line of splitter.push(value.subarray(at, at + MAX_LINE_BYTES))) {
          if (line.trim()) take(line);
          number++;
        }
      }
    }
  } catch (error) {
    if (stopping.aborted) return STOPPED;
    if (error instanceof OutOfTime) return `Nothing arrived for ${SILENT_MINUTES} minutes`;
    if (error instanceof LineTooLongError) return `Line ${number}: ${error.message}\nNext: Send smaller deltas`;
    return error instanceof TabspecError ? `Line ${number}: ${explain(error)}` : "The connection broke off";
  }
}

async function drain(body: Body): Promise<void> {
  for (let bytes = 0; bytes < DRAINED_BYTES;) bytes += (await body.read()).value?.length ?? Infinity;
  await body.cancel();
}

export class TurnReceiver implements AsyncDisposable {
  readonly #arriving = new Set<Promise<unknown>>();

  constructor(readonly threads: ThreadService, readonly stopping: AbortSignal) {}

  async #read(id: string, turn: LiveTurn, body: Body) {
    const cause = await readLines(body, this.stopping, (line) => {
      turn.take(parseJson(line, turnEventSchema, "the event", "{ type, callId?, delta? }"));
      this.threads.touch(id);
    });
    if (cause) drain(body).catch(() => {});
    const { status, error } = await this.threads.endTurn(id, turn, cause);
    return { turn: turn.index, status, error };
  }

  /** The answer's first line comes at once, with the capability, and its last says how the turn ended. */
  async receive(id: string, request: Request): Promise<Response> {
    const body = (request.body ?? new Blob().stream()).getReader();
    const beginning = this.threads.beginTurn(id);
    const ending = beginning.then((turn) => this.#read(id, turn, body));
    const arriving: Promise<unknown> = ending.catch(() => {}).then(() => this.#arriving.delete(arriving));
    this.#arriving.add(arriving);
    const { index, capability } = await beginning;
    const live = { turn: index, status: "live" };
    const line = (value: object) => `${JSON.stringify(value)}\n`;
    const headers = { "content-type": "application/x-ndjson", "tabspec-capability": capability };
    return streamingResponse({ headers, heartbeat: line(live) }, async function* () {
      yield line({ ...live, capability });
      yield line(await ending);
    });
  }

  /** For after `stopping`, which breaks them off. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#arriving);
  }
}
