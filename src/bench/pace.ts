import { createHash } from "node:crypto";
import { MiB } from "../base/limits.ts";

const BLOCK = new Uint8Array(MiB / 16);
/** Long enough that the scheduler gives other busy processes their share of it. */
const BLOCKS = 384;

/** Times a fixed piece of work that no change to tabspec can slow down, and so shows how busy the machine is. */
export function timeReferenceWork(): number {
  const start = performance.now();
  const hash = createHash("sha256");
  for (let i = 0; i < BLOCKS; i++) hash.update(BLOCK);
  hash.digest();
  return Number((performance.now() - start).toFixed(3));
}
