import assert from "node:assert/strict";
import { Redactor } from "../../evidence/redaction/redactor.ts";
import { Replayer } from "./replayer.ts";

const [RECORDED, LIVE] = ["http://shop.test", "http://localhost:4567"];
const NOTHING = { params: [], fields: [] };
const encode = (text) => text === undefined ? undefined : new TextEncoder().encode(text);
const reply = (text) => ({ kind: "reply", reply: { status: 200, headers: {}, body: encode(text) } });

/** A request is written as "METHOD /path body". */
function parse(base, line) {
  const [method, path, body] = line.split(" ");
  return { method, url: base + path, contentType: "", headers: {}, body: encode(body) };
}

function replay(entries, { ignored = NOTHING, ignoredThen = NOTHING } = {}) {
  const exchanges = entries.map(([line, outcome = reply("")]) => ({
    request: parse(RECORDED, line),
    requestHeaders: {},
    outcome,
  }));
  const replayer = new Replayer({ exchanges, ignored: ignoredThen }, {
    name: "a.har",
    ignored,
    recordedBase: RECORDED,
    liveBase: LIVE,
    secrets: new Redactor(new Map(), true),
  });
  const answer = (line) => replayer.answer(parse(LIVE, line));
  return { answer, text: (line) => new TextDecoder().decode(answer(line).reply.body) };
}

Deno.test("a GET gets its answers in order, and then the last one again", () => {
  const { text } = replay([["GET /job", reply("busy")], ["GET /other"], ["GET /job", reply("done")]]);
  assert.deepEqual([text("GET /job"), text("GET /job"), text("GET /job")], ["busy", "done", "done"]);
});

Deno.test("a POST is answered no more often than it was recorded", () => {
  const { text } = replay([["POST /pay", reply("paid")]]);
  assert.equal(text("POST /pay"), "paid");
  assert.throws(() => text("POST /pay"), {
    name: "ReplayMissError",
    message: "Cannot replay POST http://shop.test/pay from a.har: it was recorded 1 time, and this is one more",
  });
});

Deno.test("requests and answers are moved between the recorded origin and the live one", () => {
  const { text } = replay([[`POST /go {"to":"${RECORDED}/a"}`, reply(`see ${RECORDED}/b`)]]);
  assert.equal(text(`POST /go {"to":"${LIVE}/a"}`), `see ${LIVE}/b`);
});

Deno.test("what the recording ignored is ignored along with what the run does", () => {
  const options = { ignored: { params: ["now"], fields: [] }, ignoredThen: { params: ["then"], fields: [] } };
  assert.equal(replay([["GET /a?now=1", reply("a")]], options).text("GET /a?now=2&then=3"), "a");
});

Deno.test("a failure, a broken transfer and a silence are replayed as such", () => {
  const { answer } = replay([
    ["GET /refused", { kind: "failed", code: "connectionrefused" }],
    ["GET /broken", { kind: "broken", reply: { ...reply("ha").reply, isChunked: true } }],
    ["GET /silent", { kind: "unanswered" }],
  ]);
  assert.deepEqual(answer("GET /refused"), { kind: "abort", by: "replay", code: "connectionrefused" });
  const { kind, partial } = answer("GET /broken");
  assert.deepEqual([kind, [...partial.body], partial.isChunked], ["abort", [104, 97], true]);
  assert.equal(answer("GET /silent"), undefined);
});

Deno.test("a response that was not recorded is never made up, though an earlier GET may stand for it", () => {
  const unknown = { kind: "unknown", reason: "it was cached" };
  const { text } = replay([["GET /a", reply("a")], ["GET /a", unknown], ["POST /b"], ["POST /b", unknown]]);
  assert.deepEqual([text("GET /a"), text("GET /a"), text("POST /b")], ["a", "a", ""]);
  assert.throws(() => text("POST /b"), /its response was not recorded \(it was cached\)/);
});

Deno.test("a miss names the nearest entry, how it differs, and the flags that would let it pass", () => {
  const { answer } = replay([["GET /cart?t=2"], ["POST /carts?t=2"], ['POST /cart?t=1 {"items":[{"at":1,"n":1}]}']]);
  assert.throws(() => answer('POST /cart?t=2 {"items":[{"at":2,"n":1}]}'), {
    message: [
      "Cannot replay POST http://shop.test/cart?t=2 from a.har: it is not in the recording",
      "Nearest entry: POST http://shop.test/cart?t=1",
      '  - the parameter "t" is "2", and was "1"',
      '  - the JSON field "items.0.at" is 2, and was 1',
    ].join("\n"),
    next: /^If that differs on every run, pass --ignore-param t --ignore-field items\.at\. /,
  });
});

Deno.test("a miss offers no flag if flags would not be enough", () => {
  assert.throws(() => replay([["GET /cart?t=1"]]).answer("PUT /cart"), {
    message: /the method is "PUT", and was "GET"\n {2}- the parameter "t" is absent, and was "1"$/,
    next: "If the change is meant, record again with --record",
  });
  assert.throws(() => replay([]).answer("GET /"), /the recording has no entries$/);
});

Deno.test("of entries at one address the nearest differs least, and a long body is shown where it parts", () => {
  const { answer } = replay([["GET /a?x=0&y=0"], ["GET /a?x=1&y=0"], [`POST /b ${"-".repeat(500)}old`]]);
  assert.throws(() => answer("GET /a?x=1&y=1"), /Nearest entry: GET http:\/\/shop.test\/a\?x=1&y=0\n/);
  assert.throws(() => answer(`POST /b ${"-".repeat(500)}new`), /the body is "…-{20}new", and was "…-{20}old"$/);
});
