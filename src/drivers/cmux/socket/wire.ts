import * as z from "zod";
import { CmuxError } from "./errors.ts";

/** cmux drops input when one of its reads splits a character, so nothing but ASCII is sent. */
function asciiJson(value: unknown): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\u0080-\uffff]/g, escape);
}

/**
 * The bytes that a string takes inside a request, without its quotes.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(encodedLength('a"é'), 1 + 2 + 6);
 * ```
 */
export function encodedLength(text: string): number {
  return asciiJson(text).length - 2;
}

export interface Request {
  id: number;
  method: string;
  /** Without its line feed. */
  line: string;
}

let lastId = 0;

export function encodeRequest(method: string, params: Record<string, unknown>): Request {
  const id = ++lastId;
  return { id, method, line: asciiJson({ id, method, params }) };
}

/** Gives undefined for text that is not JSON of that shape. */
export function parseJson<T>(text: string, shape: z.ZodType<T>): T | undefined {
  try {
    return shape.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

const ENVELOPE = z.discriminatedUnion("ok", [
  z.object({ ok: z.literal(true), id: z.unknown(), result: z.unknown().optional() }),
  z.object({
    ok: z.literal(false),
    id: z.unknown().optional(),
    error: z.object({ code: z.string(), message: z.string(), data: z.unknown().optional() }).optional(),
  }),
]);

export type Reply =
  | { kind: "result"; result: unknown }
  | { kind: "failure"; error: CmuxError }
  /** An `ERROR:` line. Its words may be localised, but a JSON request gets one only when it is turned away. */
  | { kind: "denial" }
  /** The bare `{"ok": false}` of a relay. */
  | { kind: "dropped" }
  | { kind: "garbage" };

export function decodeReply(line: string, request: Request): Reply {
  if (line.startsWith("ERROR:")) return { kind: "denial" };
  const reply = parseJson(line, ENVELOPE);
  if (!reply) return { kind: "garbage" };
  if (reply.ok) return reply.id === request.id ? { kind: "result", result: reply.result } : { kind: "garbage" };
  // Failures to parse, encode or admit a request come without its id.
  if ((reply.id ?? request.id) !== request.id) return { kind: "garbage" };
  if (!reply.error) return { kind: "dropped" };
  return { kind: "failure", error: new CmuxError(reply.error.code, reply.error.message, reply.error.data) };
}
