/** Redacts a spec's WebSockets, and stores the frames of each as one blob. */
import { Buffer } from "node:buffer";
import type { Content } from "../base/digest.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { clip } from "../base/text.ts";
import { toBase64 } from "../base/value_codec.ts";
import type { Payload } from "../protocol/sockets.ts";
import type { Socket } from "../tab/control.ts";
import type { SocketRecord } from "./record.ts";
import type { Redactor } from "./redaction/redactor.ts";

const TEXT_OPCODE = 1;
export const BINARY_OPCODE = 2;
const MAX_SOCKETS = 1000;

type Moment = SocketRecord["at"];

/** Named as in Chrome's HAR files. Binary data is in base64. */
export interface StoredFrame {
  type: "send" | "receive";
  opcode: number;
  data: string;
  step?: number;
  at: Moment;
}

/** Where the spec is now. */
export type Progression = () => { step?: number; ms: number; requests: number };

interface Followed {
  socket: Socket;
  entry: Omit<SocketRecord, "frames" | "sent" | "received">;
  frames: (Omit<StoredFrame, "data"> & { bytes: Uint8Array })[];
  byteCount: number;
}

export class SocketLog {
  readonly #followed: Followed[] = [];
  #turn = 0;
  #byteCount = 0;
  #isClosed = false;

  constructor(readonly redactor: Redactor, readonly now: Progression, readonly noteCut: (what: string) => void) {}

  stamp(): { step?: number; at: Moment } {
    const { step, ...at } = this.now();
    return { step, at: { ...at, turn: this.#turn++ } };
  }

  follow(socket: Socket): void {
    if (this.#isClosed) return;
    if (this.#followed.length >= MAX_SOCKETS) return this.noteCut(`only the first ${MAX_SOCKETS} WebSockets are kept`);
    const entry: Followed["entry"] = { ...this.stamp(), url: this.redactor.requestUrl(socket.url) };
    const followed = { socket, entry, frames: [], byteCount: 0 };
    this.#followed.push(followed);
    socket.events.on("framesent", ({ payload }) => this.#add(followed, "send", payload));
    socket.events.on("framereceived", ({ payload }) => this.#add(followed, "receive", payload));
    socket.events.on("socketerror", (error) => entry.error = error);
    socket.events.on("close", () => entry.closed = { at: this.stamp().at });
  }

  #add(followed: Followed, type: StoredFrame["type"], payload: Payload): void {
    const { entry, frames } = followed;
    if (this.#isClosed || entry.cut) return;
    const [opcode, bytes] = typeof payload === "string"
      ? [TEXT_OPCODE, Buffer.from(payload)]
      : [BINARY_OPCODE, payload];
    if (frames.length >= LIMITS.lines) entry.cut = `it has over ${LIMITS.lines} frames`;
    else if ((followed.byteCount += bytes.length) > LIMITS.bodyBytes) {
      entry.cut = `its frames are over ${describeBytes(LIMITS.bodyBytes)}`;
    } else if ((this.#byteCount += bytes.length) > LIMITS.allBodyBytes) {
      entry.cut = `the spec's frames are over ${describeBytes(LIMITS.allBodyBytes)} in all`;
    } else {
      // Like a request, what is sent is redacted at once, just as a replay will see it.
      frames.push({
        type,
        opcode,
        ...this.stamp(),
        bytes: type === "send" ? this.redactor.requestBody(bytes) : bytes,
      });
    }
  }

  /** @returns Undefined if there were none. */
  close(put: (bytes: Uint8Array) => Content): SocketRecord[] | undefined {
    this.#isClosed = true;
    const { redactor } = this;
    const prose = (text: string | undefined) => text && redactor.prose(clip(text, LIMITS.lineChars));
    const records = this.#followed.splice(0).filter(({ socket }) => !socket.isIdle).map(({ socket, entry, frames }) => {
      const sent = frames.filter(({ type }) => type === "send");
      const mayEchoPassword = [entry.url, ...sent.map(({ bytes }) => bytes)].some((one) => redactor.holdsPassword(one));
      const stored = frames.map(({ type, opcode, bytes, step, at }): StoredFrame => {
        const kept = type === "send" ? bytes : redactor.body(bytes, { mayEchoPassword });
        return {
          type,
          opcode,
          data: opcode === BINARY_OPCODE ? toBase64(kept) : Buffer.from(kept).toString(),
          step,
          at,
        };
      });
      return {
        ...entry,
        protocol: socket.protocol && redactor.text(socket.protocol),
        answeredBy: socket.answeredBy,
        error: prose(entry.error),
        closed: entry.closed && { ...entry.closed, ...socket.closure, reason: prose(socket.closure?.reason) },
        sent: sent.length,
        received: frames.length - sent.length,
        frames: put(new TextEncoder().encode(JSON.stringify(stored))),
      };
    });
    return records.length ? records : undefined;
  }
}
