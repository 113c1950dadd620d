import { createHash } from "node:crypto";

/** Bytes, identified by their content. */
export interface Content {
  /** `sha256:<hex>` */
  digest: string;
  size: number;
}

/**
 * Identifies bytes by their content.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const { digest, size } = identify(new TextEncoder().encode("abc"));
 * assert.deepEqual([digest.slice(0, 15), size], ["sha256:ba7816bf", 3]);
 * ```
 */
export function identify(bytes: Uint8Array): Content {
  return { digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}`, size: bytes.length };
}
