import assert from "node:assert/strict";
import { readHar } from "./read_har.ts";

const request = { method: "GET", url: "http://shop.test/" };

function outcomeOf(entry: object) {
  const bytes = new TextEncoder().encode(JSON.stringify({ log: { entries: [{ request, ...entry }] } }));
  return readHar("a.har", bytes, () => new Uint8Array()).exchanges[0]!.outcome;
}

Deno.test("an optional field may be null or absent", () => {
  for (const none of [null, undefined]) {
    const content = { mimeType: none, text: none, size: none, encoding: none, _file: none };
    const postData = { ...content, _encoding: none, params: none };
    const response = { status: 200, statusText: none, redirectURL: none, _error: none, headers: none, content: none };
    const expected = { kind: "reply", reply: { status: 200, statusText: "", headers: {}, body: new Uint8Array() } };
    for (
      const entry of [
        { response, startedDateTime: none, _resourceType: none, _unfinished: none, _missing: none },
        { response: { ...response, content }, request: { ...request, headers: none, postData } },
        { response, request: { ...request, headers: [{ name: "a", value: none }], postData: none } },
      ]
    ) assert.deepEqual(outcomeOf(entry), expected);
    assert.deepEqual(outcomeOf({ response: none }), { kind: "failed", code: "failed" });
  }
  assert.throws(() => outcomeOf({ response: { status: "200" } }), /not HAR \(at log.entries.0.response.status/);
});

Deno.test("a failure that Chrome or Playwright recorded is known for what it was", () => {
  const refused = { status: -1, _failureText: "net::ERR_CONNECTION_REFUSED" };
  assert.deepEqual(outcomeOf({ response: refused }), { kind: "failed", code: "connectionrefused" });
  assert.equal(outcomeOf({ response: { status: 200, _error: "net::ERR_CONTENT_LENGTH_MISMATCH" } }).kind, "broken");
  assert.equal(outcomeOf({ response: { status: 200, _error: "net::ERR_ABORTED" } }).kind, "reply");
});
