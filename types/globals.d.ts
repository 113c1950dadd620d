/// <reference lib="esnext" />
/// <reference lib="dom" />
/// <reference lib="dom.iterable" />
import type { Scope } from "./scope.d.ts";

declare global {
  /** The spec's browser tab. */
  const tab: Scope["tab"];
  /** The same tab in puppeteer's words. In a module, take `page` as a fixture instead. */
  const page: Scope["page"];
  const browser: Scope["browser"];
  /** Also has the methods of `node:assert/strict`. */
  const assert: Scope["assert"];
  /** Assertions. Those on a tab, a handle or a locator retry, and must be awaited. */
  const expect: Scope["expect"];
  /** Pauses for that many milliseconds. Prefer waiting for something. */
  const wait: Scope["wait"];
  /** Adds to the spec's output. `{ type: "image", data, mimeType }` displays an image. */
  const display: Scope["display"];
  /** Reads a workspace file as text. Also `read.json` and `read.bytes`. */
  const read: Scope["read"];
  /** Values from `--param` and the config. */
  const params: Scope["params"];
  /** An environment variable that was declared with `--secret`. Its value is kept out of the record. */
  const secret: Scope["secret"];
  /** `tool.<name>(args)` calls a function of the program that embeds tabspec. */
  const tool: Scope["tool"];
}
