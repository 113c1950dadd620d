/** Turns the WebSockets of a spec's record into entries of a recording. */
import { Buffer } from "node:buffer";
import { fromBase64, toBase64 } from "../../base/value_codec.ts";
import type { ReadBlob } from "../../evidence/canonical.ts";
import type { ResponseRecord, SocketRecord, SpecRecord } from "../../evidence/record.ts";
import { BINARY_OPCODE, type StoredFrame } from "../../evidence/socket_log.ts";
import type { OriginMap } from "../origin_map.ts";
import { isHeartbeat } from "./heartbeats.ts";
import { asHttp, bytesOf, type Cause, causeName, type SocketFields } from "./socket_entries.ts";
import type { Traffic } from "./stand_ins.ts";

const NO_BYTES = new Uint8Array();

/** Something on a socket, in the shape in which tokens are looked for and replaced. */
interface Moment {
  socket: SocketRecord;
  /** Absent for its handshake. */
  frame?: StoredFrame;
  at: StoredFrame["at"];
  traffic: Traffic;
}

/** All that happened on the sockets that reached the network, in order. */
export async function momentsOf(spec: SpecRecord, map: OriginMap, readBlob: ReadBlob): Promise<Moment[]> {
  const moments: Moment[] = [];
  const blank = {
    method: "GET",
    url: "",
    requestHeaders: {},
    sent: undefined,
    status: 101,
    headers: {},
    body: NO_BYTES,
  };
  for (const socket of spec.sockets?.filter(({ answeredBy }) => !answeredBy) ?? []) {
    const url = map.text(asHttp(socket.url)).replace(/^http/, "ws");
    const headers: Traffic["headers"] = socket.protocol ? { "sec-websocket-protocol": socket.protocol } : {};
    moments.push({ socket, at: socket.at, traffic: { ...blank, url, headers } });
    const frames: StoredFrame[] = JSON.parse(Buffer.from(await readBlob(socket.frames.digest)).toString());
    for (const frame of frames) {
      const bytes = map.bytes(frame.opcode === BINARY_OPCODE ? fromBase64(frame.data) : bytesOf(frame.data));
      const part = frame.type === "send" ? { sent: bytes } : { body: bytes };
      moments.push({ socket, frame, at: frame.at, traffic: { ...blank, ...part } });
    }
  }
  return moments.sort((a, b) => a.at.turn - b.at.turn);
}

/** A request as the recording has it. `index` is its place in the record. */
export interface Written {
  index: number;
  exchange: ResponseRecord;
  traffic: Traffic;
}

/** Both kinds of traffic in the order in which they began, which tells who had a token first. */
export function inOrder(requests: Written[], moments: Moment[]): Traffic[] {
  const placed = [
    ...requests.map(({ index, traffic }) => ({ place: index + 0.5, traffic })),
    ...moments.map(({ at, traffic }) => ({ place: at.requests, traffic })),
  ];
  return placed.sort((a, b) => a.place - b.place).map(({ traffic }) => traffic);
}

/** Follows what the pages did that a server may answer on any socket: their writes, and the frames that they sent. */
class Causes {
  readonly #counts = new Map<string, number>();
  readonly #writes: Written[];
  readonly #known = new Map<SocketRecord, Cause | undefined>();
  #latest: Cause | undefined;

  constructor(requests: Written[]) {
    this.#writes = requests.filter(({ exchange }) => !/^(GET|HEAD|OPTIONS)$/.test(exchange.method));
  }

  add(name: string): void {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + 1);
    this.#latest = { name, count: this.#counts.get(name)! };
  }

  /** @returns The latest, unless `socket` has come past it already. */
  newFor(socket: SocketRecord, requestCount: number): Cause | undefined {
    while (this.#writes[0] && this.#writes[0].index < requestCount) {
      const { exchange: { method, timing, type }, traffic } = this.#writes.shift()!;
      // A replay may never make one that timing decides.
      if (!timing && type !== "ping") this.add(causeName(method, traffic.url));
    }
    const isNew = this.#known.get(socket) !== this.#latest;
    this.#known.set(socket, this.#latest);
    return isNew ? this.#latest : undefined;
  }
}

export interface WrittenSocket extends SocketFields {
  socket: SocketRecord;
  handshake: Traffic;
}

/** @param steady Takes out of a frame that was sent what a replay ignores. */
export function writeSockets(
  requests: Written[],
  moments: Moment[],
  steady: (sent: Uint8Array) => Uint8Array,
): WrittenSocket[] {
  const written = new Map<SocketRecord, WrittenSocket>();
  const causes = new Causes(requests);
  const closings = moments.flatMap(({ socket, frame }) =>
    !frame && socket.closed?.by === "server" ? [{ socket, at: socket.closed.at, closed: socket.closed }] : []
  );
  for (const moment of [...moments, ...closings].sort((a, b) => a.at.turn - b.at.turn)) {
    const { socket, at } = moment;
    if ("closed" in moment) {
      const { code, reason, wasClean = true } = moment.closed;
      written.get(socket)!._webSocketClose = { code, reason, wasClean, _after: causes.newFor(socket, at.requests) };
      continue;
    }
    const { frame, traffic } = moment;
    if (!frame) {
      written.set(socket, { socket, handshake: traffic, _webSocketMessages: [] });
      causes.newFor(socket, at.requests);
      continue;
    }
    const { type, opcode } = frame;
    const bytes = traffic.sent ? steady(traffic.sent) : traffic.body;
    const data = opcode === BINARY_OPCODE ? toBase64(bytes) : Buffer.from(bytes).toString();
    const counts = opcode === BINARY_OPCODE || !isHeartbeat(data);
    const after = counts ? causes.newFor(socket, at.requests) : undefined;
    if (counts && type === "send") {
      causes.add(causeName("SEND", written.get(socket)!.handshake.url));
      causes.newFor(socket, at.requests);
    }
    const message = { type, time: 0, opcode, data, _after: type === "send" ? undefined : after };
    written.get(socket)!._webSocketMessages!.push(message);
  }
  return [...written.values()];
}

/** Timing decides how many there are. */
export function withoutHeartbeats<Entry extends SocketFields>(entry: Entry): Entry {
  const frames = entry._webSocketMessages?.filter(({ opcode, data }) => opcode === BINARY_OPCODE || !isHeartbeat(data));
  return { ...entry, _webSocketMessages: frames };
}
