/** Plays the server's part of one recorded WebSocket. */
import type { SocketNews } from "../../protocol/sockets.ts";
import type { Cues } from "./cues.ts";
import { isHeartbeat } from "./heartbeats.ts";
import type { RecordedFrame, RecordedSocket } from "./socket_entries.ts";

/** How long frames wait behind a heartbeat that the page has not sent, as when a replay is quicker than its timer. */
const HEARTBEAT_PATIENCE_MS = 1000;

export const BROKEN = { type: "close", code: 1006, reason: "", wasClean: false } as const;
/** What a page hears of a connection that cannot be made. */
export const REFUSED: SocketNews[] = [{ type: "error" }, BROKEN];

export interface Stage {
  /** Gets what the server said, as it was recorded. */
  tell(news: SocketNews): void;
  cues: Cues;
}

/** A frame from the server is given once the page has done all that it had done before that frame. */
export class Conversation {
  /** The frames that the page has sent, or need not send. */
  readonly #done = new Set<RecordedFrame>();
  readonly #frames: RecordedFrame[];
  readonly #beats: Set<RecordedFrame>;
  #next = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  isOver = false;

  constructor(readonly recorded: RecordedSocket, readonly stage: Stage) {
    this.#frames = recorded.frames;
    this.#beats = new Set(recorded.frames.filter(({ isSent, data }) => isSent && isHeartbeat(data)));
  }

  /** Takes one of the frames that the page is known to send. @returns Whether it was still to come. */
  take(alike: RecordedFrame[]): boolean {
    const frame = alike.find((each) => !this.#done.has(each));
    if (!frame) return false;
    this.#skipHeartbeats(this.#frames.indexOf(frame));
    this.#done.add(frame);
    return true;
  }

  /** One more than were recorded gets the answer that the others got. */
  takeHeartbeat(): void {
    const awaited = this.#frames[this.#next];
    if (awaited && this.#beats.has(awaited)) return void this.#done.add(awaited);
    const answer = this.#beats.values().map((beat) => this.#answerTo(this.#frames.indexOf(beat))).find(Boolean);
    if (answer) this.stage.tell({ type: "message", data: answer.data });
  }

  #answerTo(index: number): RecordedFrame | undefined {
    const frame = this.#frames[index + 1];
    return frame && !frame.isSent && isHeartbeat(frame.data) ? frame : undefined;
  }

  /** The page is not asked for those before `end`, and does not get their answers. */
  #skipHeartbeats(end: number): void {
    for (let index = this.#next; index < end; index++) {
      const [frame, answer] = [this.#frames[index]!, this.#answerTo(index)];
      if (!this.#beats.has(frame) || this.#done.has(frame)) continue;
      this.#done.add(frame);
      if (answer) this.#done.add(answer);
    }
  }

  /** Says all that is due. */
  advance(): void {
    for (; !this.isOver && this.#next < this.#frames.length; this.#next++) {
      const frame = this.#frames[this.#next]!;
      if (this.#done.has(frame)) continue;
      if (frame.isSent) return this.#beats.has(frame) ? this.#awaitHeartbeat() : undefined;
      if (!this.stage.cues.has(frame.after)) return;
      this.stage.tell({ type: "message", data: frame.data });
    }
    const { closure } = this.recorded;
    if (this.isOver || !closure || !this.stage.cues.has(closure.after)) return;
    if (this.recorded.hasFailed) this.stage.tell({ type: "error" });
    this.end({ type: "close", code: closure.code, reason: closure.reason, wasClean: closure.wasClean });
  }

  #awaitHeartbeat(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      const awaited = this.#frames.findIndex((each) => each.isSent && !this.#beats.has(each) && !this.#done.has(each));
      this.#skipHeartbeats(awaited < 0 ? this.#frames.length : awaited);
      this.advance();
    }, HEARTBEAT_PATIENCE_MS);
  }

  end(lastWord?: SocketNews): void {
    this.isOver = true;
    clearTimeout(this.#timer);
    if (lastWord) this.stage.tell(lastWord);
  }
}
