import assert from "node:assert/strict";
import { describeError, locationIn } from "./error_text.ts";

Deno.test("an error's location is its first frame in the user's own files", () => {
  const skipped = "Error: x\n    at run (node:internal/a:1:1)\n    at f (/app/node_modules/lib/a.js:1:1)\n";
  for (const frame of ["/my (app)/a.ts:3:7", "async Cart.buy (/my (app)/a.ts:3:7)", "file:///my%20(app)/a.ts:3:7"]) {
    assert.deepEqual(locationIn(`${skipped}    at ${frame}`), { file: "/my (app)/a.ts", line: 3, column: 7 });
  }
  assert.equal(locationIn(skipped), undefined);
});

Deno.test("an error reads as its latest message, its frames and its cause", () => {
  const error = { message: "Error: new", stack: "Error: old\n    at /a.ts:1:1", cause: { value: "42" } };
  assert.equal(describeError(error), "Error: new\n    at /a.ts:1:1\n[cause]: 42");
});
