/** WebSockets as entries of a HAR file, with their frames under `_webSocketMessages` as Chrome has them. */
import * as z from "zod";
import { fromBase64 } from "../../base/value_codec.ts";
import { BINARY_OPCODE } from "../../evidence/socket_log.ts";
import type { Closure, Payload } from "../../protocol/sockets.ts";
import { type Cue, cueSchema } from "./cues.ts";

export const SOCKET_FIELDS = {
  _webSocketMessages: z.array(
    z.object({ type: z.string(), opcode: z.number().default(1), data: z.string(), _after: cueSchema.optional() }),
  ).nullish().catch(undefined),
  /** Present if the server ended it. */
  _webSocketClose: z.object({
    code: z.number().optional(),
    reason: z.string().optional(),
    wasClean: z.boolean(),
    _after: cueSchema.optional(),
  }).optional(),
};

export type SocketFields = z.infer<z.ZodObject<typeof SOCKET_FIELDS>>;

export interface RecordedFrame {
  isSent: boolean;
  data: Payload;
  after?: Cue;
}

export interface RecordedSocket {
  url: string;
  /** Absent if it never opened. */
  protocol: string | undefined;
  frames: RecordedFrame[];
  hasFailed: boolean;
  closure: Closure & { after?: Cue } | undefined;
  /** Why its frames are not all there. */
  missing: string | undefined;
}

export function asHttp(url: string): string {
  return url.replace(/^ws/, "http");
}

export function bytesOf(data: Payload): Uint8Array {
  return typeof data === "string" ? new TextEncoder().encode(data) : data;
}

interface Entry extends SocketFields {
  request: { url: string };
  response: { status: number; headers: { name: string; value: string }[]; _error: string };
  _unfinished?: boolean | null;
  _missing?: string | null;
}

export function readSocket(entry: Entry): RecordedSocket {
  const { request: { url }, response: { status, headers, _error }, _webSocketMessages, _webSocketClose } = entry;
  const agreed = headers.find(({ name }) => /^sec-websocket-protocol$/i.test(name))?.value ?? "";
  const frames = (_webSocketMessages ?? []).filter(({ type, opcode }) => type !== "error" && opcode <= BINARY_OPCODE);
  return {
    url,
    protocol: status === 101 ? agreed : undefined,
    frames: frames.map(({ type, opcode, data, _after }) => ({
      isSent: type === "send",
      data: opcode === BINARY_OPCODE ? fromBase64(data) : data,
      after: _after,
    })),
    hasFailed: status === 101 ? !!_error : !entry._unfinished,
    closure: _webSocketClose && { ..._webSocketClose, after: _webSocketClose._after },
    missing: entry._missing ?? undefined,
  };
}
