import assert from "node:assert/strict";
import { failedRecord, responseRecord } from "../evidence/testing.ts";
import { describeFailure } from "./failure_text.ts";
import { unpainted } from "./outcome.ts";

const linesOf = (message, fields?) =>
  describeFailure(failedRecord("a.ts", message, fields), (file) => `run/${file}`, unpainted).split("\n");
const PICTURES = [{ file: "screenshots/own.png" }, { file: "screenshots/last.png", onFailure: true }];

Deno.test("a failure gives the cause, the place and what the page had to say", () => {
  const lines = linesOf("Cannot click\nNext: Wait", {
    error: {
      ...{ file: "pay.ts", line: 2, column: 7, callers: ["a.ts:9:1"], codeFrame: "> 2 | pay()" },
      ...{ url: "http://shop.test/", ariaSnapshot: '- heading "Cart"' },
    },
    pageErrors: [{ message: "total is null" }],
    console: [{ level: "log", text: "ready" }, { level: "error", text: "two\nlines" }],
    responses: [
      responseRecord("http://shop.test/fine", { status: 302 }),
      responseRecord("http://shop.test/favicon.ico", { status: 404, byBrowser: true }),
      responseRecord("http://shop.test/price", { status: 400 }),
      responseRecord("http://shop.test/stock", { status: 0, body: { missing: "failed", reason: "net::ERR_FAILED" } }),
    ],
    dialogs: [{ type: "confirm", message: "Sure?", accepted: false }],
    screenshots: PICTURES,
  });
  assert.deepEqual(lines, [
    "Cannot click",
    "Next: Wait",
    "",
    "at pay.ts:2:7",
    "at a.ts:9:1",
    "> 2 | pay()",
    "",
    "Page error: total is null",
    "Console error: two lines",
    "Failed request: GET /price → 400",
    "Failed request: GET /stock → net::ERR_FAILED",
    'Dialog: confirm "Sure?", dismissed',
    "Page: http://shop.test/",
    '  - heading "Cart"',
    "Screenshot: run/screenshots/last.png",
  ]);
});

Deno.test("a code frame keeps its columns in line", () => {
  const error = { file: "a.ts", line: 2, column: 1, codeFrame: "  1 | a();\n> 2 | b();" };
  assert.deepEqual(linesOf("No", { error }).slice(2), ["at a.ts:2:1", "  1 | a();", "> 2 | b();"]);
});

Deno.test("a blank page is not described, and an error's class is named only where it adds something", () => {
  const error = { name: "TypeError", url: "about:blank", ariaSnapshot: "- document" };
  assert.deepEqual(linesOf("a is null", { error, screenshots: PICTURES }), ["TypeError: a is null"]);
  assert.deepEqual(linesOf("Cannot click", { error: { name: "TimeoutError" } }), ["Cannot click"]);
});

Deno.test("a long message keeps its start, and a flood of page errors both ends", () => {
  const numbers = Array.from({ length: 100 }, (_, i) => `${i + 1}`);
  const lines = linesOf(numbers.join("\n"), { pageErrors: numbers.map((message) => ({ message })) });
  assert.deepEqual(lines.slice(79), [
    "80",
    "… and 20 more lines in run.json",
    "",
    ...[1, 97, 98, 99, 100].map((number) => `Page error: ${number}`),
    "… and 95 more page errors",
  ]);
});

Deno.test("a page's text is shown, and not obeyed by a terminal or a CI runner", () => {
  const error = { url: "http://shop.test/", ariaSnapshot: "::error::no\n##[group]a" };
  assert.deepEqual(linesOf("a\x1b[2J\rb\u202e", { error }), [
    "a\\x1b[2J\\x0db\\u202e",
    "",
    "Page: http://shop.test/",
    "  :\\:error::no",
    "  #\\#[group]a",
  ]);
});
