import assert from "node:assert/strict";
import { bodyStart } from "../evidence/meanwhile/body_start.ts";
import { specRecord } from "../evidence/testing.ts";
import { meanwhileLines } from "./meanwhile_text.ts";

const linesOf = (meanwhile, fields?) =>
  meanwhileLines(specRecord("a", { baseUrl: "http://shop.test/", meanwhile: { events: [], ...meanwhile }, ...fields }));
const missing = (url) => ({ kind: "request", type: "GET", url, outcome: "404", count: 2 });

Deno.test("missing pictures do not push out a failed call, and the rest is counted", () => {
  const events = ["a.png", "b.png", "api", "c.png", "d.png"].map((path) => missing(`http://shop.test/${path}`));
  assert.deepEqual(linesOf({ events, omitted: { request: 3, dialog: 1 } }), [
    "Failed request: GET /a.png → 404 (2 times)",
    "Failed request: GET /b.png → 404 (2 times)",
    "Failed request: GET /api → 404 (2 times)",
    "… and 7 more failed requests, 1 more dialog",
  ]);
});

Deno.test("a page's text stays on its line, and another origin stays whole", () => {
  const events = [
    { kind: "consoleError", text: "a\x1b[2J\nScript 1 passed", count: 1 },
    missing("http://shop.test.example/"),
  ];
  assert.deepEqual(linesOf({ events }), [
    "Console error: a\\x1b[2J Script 1 passed",
    "Failed request: GET http://shop.test.example/ → 404 (2 times)",
  ]);
});

Deno.test("the last URL is told unless the spec named it", () => {
  const steps = [{ about: "destination", args: ["/cart"] }];
  assert.deepEqual(linesOf({ url: "http://shop.test/cart" }, { steps }), []);
  assert.deepEqual(linesOf({ url: "http://shop.test/login" }, { steps }), ["Ended at /login"]);
});

Deno.test("an error's body is shown only where it explains something", () => {
  const startOf = (body, contentType, type = "fetch") =>
    bodyStart(
      {
        type,
        url: "http://shop.test/cart",
        response: { status: 502, statusText: "Bad Gateway", headers: { "content-type": contentType } },
      },
      new TextEncoder().encode(body),
    );
  const page = "<title>Error</title><style>p {}</style><pre>No &lt;id&gt;</pre>";
  assert.equal(startOf(page, "text/html"), "No <id>");
  assert.equal(startOf(page + "<li>Menu".repeat(100), "text/html"), "Error");
  assert.equal(startOf(page, "text/html", "document"), undefined);
  assert.equal(startOf("Not found: /cart", "text/plain"), undefined);
  assert.equal(startOf("502 Bad Gateway\n", "text/plain"), undefined);
  assert.equal(startOf("\0\0\0\0\0", "image/png"), undefined);
  assert.equal(startOf("é".repeat(500), "text/plain"), `${"é".repeat(159)}…`);
});
