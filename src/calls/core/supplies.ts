import { assetText } from "../../base/assets.ts";
import type { Json } from "../../base/value_codec.ts";
import type { Supplies } from "../../protocol/expect.ts";

/** What `expect` needs in the script's process, which cannot read it from a file. */
export function expectSupplies(timeout: number): Json {
  return { source: assetText("sandbox_matchers.js"), timeout } satisfies Supplies;
}
