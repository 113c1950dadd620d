/** Folds a turn's events into rows. */
import * as z from "zod";
import { quote } from "../../base/text.ts";
import { HttpError } from "../http/answers.ts";
import type { CallRow, StoredRow } from "./stored_thread.ts";

const MAX_ROWS = 2000;
const MAX_CHARS = 4_000_000;

export const callIdSchema = z.string().min(1).max(256);

export const turnEventSchema = z.strictObject({
  type: z.enum(["text", "thinking", "thinking_end", "call_start", "call_delta", "call_end"]),
  callId: callIdSchema.optional(),
  delta: z.string().optional(),
});

export type TurnEvent = z.infer<typeof turnEventSchema>;

function tooLong(limit: string): HttpError {
  return new HttpError(413, `Cannot go on: the turn is over the limit of ${limit}`, "Go on in a new turn");
}

export class Transcript {
  readonly rows: StoredRow[] = [];
  readonly calls = new Map<string, CallRow>();
  /** The row that more thinking would join. */
  #block: StoredRow | undefined;
  /** Between thinking and its end, where a call is inside the block. */
  #isThinking = false;
  #chars = 0;

  #add<Added extends StoredRow>(row: Added): Added {
    if (this.rows.length >= MAX_ROWS) throw tooLong(`${MAX_ROWS} rows`);
    this.rows.push(row);
    return row;
  }

  /** @returns The call that the event is about, if any. @throws {HttpError} */
  take({ type, callId, delta = "" }: TurnEvent): CallRow | undefined {
    if ((this.#chars += delta.length) > MAX_CHARS) throw tooLong(`${MAX_CHARS} characters`);
    if (type === "text") return void (delta && this.#say(delta));
    if (type === "thinking" || type === "thinking_end") {
      if (delta) (this.#block ??= this.#add({ type: "thinking", text: "" })).text += delta;
      this.#isThinking = type === "thinking";
      return undefined;
    }
    const call = type === "call_start" ? this.#startCall(callId) : this.#openCall(type, callId);
    call.text += delta;
    call.ended = type === "call_end";
    return call;
  }

  #say(delta: string): void {
    const last = this.rows.at(-1);
    (last?.type === "text" ? last : this.#add({ type: "text", text: "" })).text += delta;
    [this.#block, this.#isThinking] = [undefined, false];
  }

  #startCall(callId: string | undefined): CallRow {
    if (callId === undefined || this.calls.has(callId)) {
      const cause = callId ? `${quote(callId)} has been used in this turn` : "it has no callId";
      throw new HttpError(400, `Cannot use call_start: ${cause}`, "Give each call an id of its own");
    }
    if (!this.#isThinking) this.#block = undefined;
    const block = this.#block && this.rows.indexOf(this.#block);
    const call = this.#add({ type: "call", callId, text: "", ended: false, block });
    this.calls.set(callId, call);
    return call;
  }

  /** Without an id, it is the latest that has not ended. */
  #openCall(type: string, callId: string | undefined): CallRow {
    const call = callId ? this.calls.get(callId) : [...this.calls.values()].findLast(({ ended }) => !ended);
    if (call && !call.ended) return call;
    const cause = `no call ${callId ? `${quote(callId)} ` : ""}is open`;
    throw new HttpError(400, `Cannot use ${type}: ${cause}`, "Send it between the call's call_start and call_end");
  }
}
