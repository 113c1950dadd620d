/** Turns the WebSockets of a spec's record into entries of a recording. */
import { Buffer } from "node:buffer";
import { fromBase64, toBase64 } from "../../base/value_codec.ts";
import type { ReadBlob } from "../../evidence/canonical.ts";
import type { SocketRecord, SpecRecord } from "../../evidence/record.ts";
import { BINARY_OPCODE, type StoredFrame } from "../../evidence/socket_log.ts";
import type { OriginMap } from "../origin_map.ts";
import { isHeartbeat } from "./heartbeats.ts";
import { asHttp, bytesOf, type SocketFields } from "./socket_entries.ts";
import type { Traffic } from "./stand_ins.ts";
import { CueFinder, type Written } from "./write_cues.ts";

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

/** Both kinds of traffic in the order in which they began, which tells who had a token first. */
export function inOrder(requests: Written[], moments: Moment[]): Traffic[] {
  const placed = [
    ...requests.map(({ index, traffic }) => ({ place: index + 0.5, traffic })),
    ...moments.map(({ at, traffic }) => ({ place: at.requests, traffic })),
  ];
  return placed.sort((a, b) => a.place - b.place).map(({ traffic }) => traffic);
}

function isBeat({ opcode, data }: { opcode: number; data: string }): boolean {
  return opcode !== BINARY_OPCODE && isHeartbeat(data);
}

export function cueFinderFor(requests: Written[], moments: Moment[]): CueFinder {
  const urls = new Map(moments.filter(({ frame }) => !frame).map(({ socket, traffic }) => [socket, traffic.url]));
  const sent = moments.filter(({ frame }) => frame?.type === "send" && !isBeat(frame));
  return new CueFinder(requests, sent.map(({ socket, at }) => ({ url: urls.get(socket)!, at })));
}

export interface WrittenSocket extends SocketFields {
  socket: SocketRecord;
  handshake: Traffic;
}

/** @param steady Takes out of a frame that was sent what a replay ignores. */
export function writeSockets(
  moments: Moment[],
  cues: CueFinder,
  steady: (sent: Uint8Array) => Uint8Array,
): WrittenSocket[] {
  return [...Map.groupBy(moments, ({ socket }) => socket)].map(([socket, [handshake, ...frames]]) => {
    cues.newFor(socket, socket.at);
    const _webSocketMessages = frames.map(({ frame, at, traffic }) => {
      const { type, opcode } = frame!;
      const bytes = traffic.sent ? steady(traffic.sent) : traffic.body;
      const data = opcode === BINARY_OPCODE ? toBase64(bytes) : Buffer.from(bytes).toString();
      const cue = isBeat(frame!) ? undefined : cues.newFor(socket, at);
      return { type, time: 0, opcode, data, _after: type === "send" ? undefined : cue };
    });
    const { by, at, code, reason, wasClean = true } = socket.closed ?? {};
    const _webSocketClose = by === "server" ? { code, reason, wasClean, _after: cues.newFor(socket, at!) } : undefined;
    return { socket, handshake: handshake!.traffic, _webSocketMessages, _webSocketClose };
  });
}

/** Timing decides how many there are. */
export function withoutHeartbeats<Entry extends SocketFields>(entry: Entry): Entry {
  return { ...entry, _webSocketMessages: entry._webSocketMessages?.filter((frame) => !isBeat(frame)) };
}
