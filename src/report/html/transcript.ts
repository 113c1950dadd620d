import { clip } from "../../base/text.ts";
import { BINARY_OPCODE, type StoredFrame } from "../../evidence/socket_log.ts";

const FRAME_CHARS = 500;

/**
 * A WebSocket's stored frames, one to a line.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const frames = [{ type: "send", opcode: 1, data: "hi", at: { ms: 12.3 } }, { opcode: 2, data: "AP8=", at: { ms: 20 } }];
 * assert.equal(transcriptOf(JSON.stringify(frames)), "     12 ms  sent      hi\n     20 ms  received  (base64) AP8=");
 * ```
 */
export function transcriptOf(json: string): string {
  try {
    return (JSON.parse(json) as StoredFrame[]).map(({ type, opcode, data, at }) =>
      [
        `${Math.round(at.ms)} ms`.padStart(10),
        type === "send" ? "sent    " : "received",
        `${opcode === BINARY_OPCODE ? "(base64) " : ""}${clip(data, FRAME_CHARS).replaceAll("\n", "\\n")}`,
      ].join("  ")
    ).join("\n");
  } catch {
    // A run folder may have been written by anyone.
    return json;
  }
}
