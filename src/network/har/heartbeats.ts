import { parseJsonBody } from "./request_key.ts";

const WORD = /^(ping|pong|heartbeat|keep[-_]?alive|ka|hb)$/i;
/** STOMP's, Engine.IO's, SockJS's, SignalR's and Centrifugo's. */
// deno-lint-ignore no-control-regex
const SIGN = /^(\s*|[23h]|\{"type":6\}\x1e|\{\})$/;
const KIND = /^(type|event|action|op|method|msg|cmd|command|kind)$/;

/**
 * Whether a frame only keeps its connection alive, so that timing decides how many there are.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert(["PING", "2", '{"type":"pong","at":17}', '[null,"4","phoenix","heartbeat",{}]'].every(isHeartbeat));
 * assert(!["ping me", "42", '{"type":"say","text":"ping"}', '["say","ping"]'].some(isHeartbeat));
 * ```
 */
export function isHeartbeat(data: string | Uint8Array): boolean {
  if (typeof data !== "string" || data.length > 200) return false;
  if (WORD.test(data) || SIGN.test(data)) return true;
  const json = parseJsonBody(data);
  if (Array.isArray(json)) return json[2] === "phoenix";
  return Object.entries(json ?? {}).some(([name, value]) => KIND.test(name) && WORD.test(`${value}`));
}
