/** The parts of a script's address that tools change whenever its content does. */

/** As Vite, Rollup and esbuild write it, or in hex. */
const CONTENT_HASH = /(?:-[\w-]{8}|[-.][0-9a-f]{8,32})(?=(?:\.chunk)?\.m?js(?:$|\?))/;
const VERSION_PARAMETER = /^[tv]=\w+$/;

/**
 * What stays of an address from one build or edit to the next.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(lastingName("./cart-B_x4-9aQ.js"), "./cart-#.js");
 * assert.equal(lastingName("/src/App.vue?t=1700000000000&vue&type=script"), "/src/App.vue?vue&type=script");
 * ```
 */
export function lastingName(address: string): string {
  const [path, ...query] = address.replace(CONTENT_HASH, "-#").split("?");
  const kept = query.join("?").split("&").filter((part) => part && !VERSION_PARAMETER.test(part));
  return kept.length ? `${path}?${kept.join("&")}` : path!;
}

export function isHashedName(text: string): boolean {
  return text.length < 500 && /^[^\s?]+$/.test(text) && CONTENT_HASH.test(text);
}

/** The last part of the path, without a query. */
export function fileNameOf(address: string): string {
  return address.split(/[?#]/)[0]!.split("/").at(-1)!;
}
