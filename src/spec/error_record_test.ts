import assert from "node:assert/strict";
import { Workspace } from "../base/workspace.ts";
import { codeFrame, scriptErrorRecord, withUndecided } from "./error_record.ts";

/** By the bundle's line. */
const FILES = [undefined, "node_modules/a/index.js", "npm:b@1/index.js", "helper.ts", "a.spec.ts"];
const bundle = {
  locate: (line, column) => FILES[line] && { file: FILES[line], line: 1, column },
  sourceOf: (file) => `run("${file}")`,
};
const recordOf = (name, message, at = []) => scriptErrorRecord({ name, message, at }, bundle, new Workspace("."));

Deno.test("a code frame has two lines on each side, and its caret follows tabs", () => {
  const source = [..."1234567", "a", "", "\tb(c)", "d", "e", "f"].join("\r\n");
  assert.deepEqual(codeFrame(source, 10, 4).split("\n"), [
    "   8 | a",
    "   9 |",
    "> 10 | \tb(c)",
    "     | \t  ^",
    "  11 | d",
    "  12 | e",
  ]);
});

Deno.test("a code frame of a very long line shows the place itself", () => {
  const [row, caret] = codeFrame(`${"a".repeat(5000)}X${"b".repeat(5000)}`, 1, 5001).split("\n");
  assert.equal(row[caret.indexOf("^")], "X");
  assert(row.length < 200);
});

Deno.test("a failure is placed in the user's own files, past ours and packages", () => {
  assert.deepEqual(recordOf("TabspecError", "No", [[0, 1], [1, 1], [2, 1], [3, 5], [4, 2]]), {
    name: "Error",
    message: "No",
    file: "helper.ts",
    line: 1,
    column: 5,
    codeFrame: '> 1 | run("helper.ts")\n    |     ^',
    callers: ["a.spec.ts:1:2"],
  });
  const { message, file, codeFrame } = recordOf("RangeError", "", [[1, 1]]);
  assert.deepEqual([message, file, codeFrame], ["RangeError", undefined, undefined]);
});

Deno.test("common slips get their next step, and other errors none", () => {
  for (
    const [name, message, next] of [
      ["ReferenceError", "document is not defined", /\nNext: .* tab\.evaluate\(\(\) => document\.…\)$/],
      ["ReferenceError", "require is not defined", /\nNext: Use import and export default$/],
      ["TypeError", "tab.text(...).trim is not a function", /\nNext: That call gives a promise/],
      ["TypeError", "Invalid URL: '/api'", /\nNext: The script runs outside the page/],
      ["ReferenceError", "documents is not defined", /^documents is not defined$/],
    ]
  ) assert.match(recordOf(name, message).message, next);
});

Deno.test("only a timeout mentions the requests that a route still holds", () => {
  const held = ["a", "b", "c"].map((path) => ({ method: "GET", url: `http://shop.test/${path}` }));
  assert.match(
    withUndecided({ message: "Timed out" }, held).message,
    /^Timed out\nA route handler was still holding GET http:\/\/shop.test\/a and 2 more\. /,
  );
  assert.deepEqual(withUndecided({ message: "No" }, held), { message: "No" });
  assert.deepEqual(withUndecided({ message: "Timed out" }, []), { message: "Timed out" });
});
