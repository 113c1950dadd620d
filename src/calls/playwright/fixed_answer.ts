import type { DialogPolicy } from "../../page/dialog_policy.ts";
import { unsupported } from "../../tab/capabilities.ts";

const LITERAL = /\.accept\(\s*(["'`])([^"'`\\$]*)\1\s*\)/;

/**
 * The answer that dialog listeners plainly give, for a driver that must know it beforehand. It is only a forecast, and
 * has to be checked against what they then do.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.deepEqual(fixedAnswer(['(d) => d.accept("Ada")']), { action: "accept", promptText: "Ada" });
 * assert.throws(() => fixedAnswer(["(d) => ok ? d.accept() : d.dismiss()"]), /dialog handlers/);
 * ```
 */
export function fixedAnswer(sources: readonly string[]): DialogPolicy {
  const source = sources.join("\n");
  if (!/\.accept\(/.test(source)) return {};
  if (/\.dismiss\(/.test(source)) throw unsupported("dialogHandlers", "the listeners may either accept or dismiss");
  return { action: "accept", promptText: LITERAL.exec(source)?.[2] };
}
