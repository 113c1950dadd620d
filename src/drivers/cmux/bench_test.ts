import assert from "node:assert/strict";
import { identifySocket } from "./bench.ts";

Deno.test("only the app's own bundle identifier makes a socket the app", () => {
  const bundles = ["com.cmuxterm.app", "com.cmuxterm.app.debug", "tabspec.cmux-host", "com.cmuxterm.apple", undefined];
  assert.deepEqual(bundles.map((bundle) => identifySocket(bundle, "").kind), [
    "app",
    "app",
    "host",
    "unidentified",
    "unidentified",
  ]);
});
