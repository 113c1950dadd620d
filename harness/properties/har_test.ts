import assert from "node:assert/strict";
import fc from "fast-check";
import { identify } from "../../src/base/digest.ts";
import { TabspecError, UsageError } from "../../src/base/errors.ts";
import { Redactor } from "../../src/evidence/redaction/redactor.ts";
import { readHar } from "../../src/network/har/read_har.ts";
import { Replayer } from "../../src/network/har/replayer.ts";
import { writeHar } from "../../src/network/har/write_har.ts";
import { check, damaged } from "./check.ts";

const BASE = "http://shop.test/";
const ignored = { params: [], fields: [] };
const encode = (text) => new TextEncoder().encode(text);

function record(exchanges) {
  const blobs = new Map();
  const put = (bytes) => blobs.set(identify(bytes).digest, bytes) && identify(bytes);
  const responses = exchanges.map(({ request, status, body }) => ({
    ...request,
    requestHeaders: request.headers,
    requestBody: request.body && put(request.body),
    status,
    statusText: "",
    headers: { "content-type": "text/plain" },
    body: put(body),
  }));
  return writeHar({ id: "a", baseUrl: BASE, responses }, { baseUrl: BASE, ignored, readBlob: (key) => blobs.get(key) });
}

function replayerOf(text) {
  const recording = readHar("a.har", encode(text), () => new Uint8Array());
  const bases = { recordedBase: recording.baseUrl, liveBase: BASE };
  return new Replayer(recording, { name: "a.har", ignored, ...bases, secrets: new Redactor() });
}

const bytes = fc.oneof(
  fc.uint8Array(),
  fc.oneof(
    fc.string({ unit: "binary" }),
    fc.json({ maxDepth: 2 }),
    fc.constantFrom("\ufeffa", "a=1&b=%ff", "[1e999]", "a\0"),
  ).map(encode),
);
const request = fc.record({
  method: fc.constantFrom("GET", "POST", "PUT"),
  url: fc.tuple(fc.constantFrom("", "a", "é/b"), fc.webQueryParameters()).map(([path, query]) =>
    new URL(`${path}?${query}`, BASE).href
  ),
  type: fc.constant("fetch"),
  headers: fc.constantFrom("application/json", "application/x-www-form-urlencoded", "multipart/form-data; boundary=--x")
    .map((type) => ({ "content-type": type })),
  body: bytes,
}).map((made) => made.method === "GET" ? { ...made, body: undefined } : made);

Deno.test("a recording answers each request as it was answered, in turn and byte for byte", async () => {
  const exchange = fc.record({ request, status: fc.constantFrom(200, 201, 404, 500), body: bytes });
  await check(100, fc.array(exchange, { maxLength: 5 }), async (once) => {
    const exchanges = [...once, ...once.map((earlier) => ({ ...earlier, body: encode("again") }))];
    const replayer = replayerOf(await record(exchanges));
    for (const { request, status, body } of exchanges) {
      const { reply } = replayer.answer(request);
      assert.deepEqual([reply.status, [...reply.body]], [status, [...body]]);
    }
  });
});

Deno.test("a request whose body differs in a value is never answered", async () => {
  const post = (value) => ({ method: "POST", url: BASE, type: "fetch", headers: {}, body: encode(`{"a":${value}}`) });
  const value = fc.oneof(fc.json({ maxDepth: 1 }), fc.bigInt(2n ** 60n, 2n ** 60n + 9n).map(String));
  await check(100, value, value, async (one, other) => {
    fc.pre(one !== other);
    const replayer = replayerOf(await record([{ request: post(one), status: 200, body: encode("") }]));
    assert.throws(() => replayer.answer(post(other)), { name: "ReplayMissError" });
  });
});

Deno.test("a damaged recording, ours or another tool's, is used or refused by name", async () => {
  const post = {
    method: "POST",
    url: `${BASE}?a=1`,
    type: "fetch",
    headers: { "content-type": "text/plain" },
    body: encode("{}"),
  };
  const ours = JSON.parse(await record([{ request: post, status: 200, body: new Uint8Array([255]) }]));
  const foreign = structuredClone({ log: { entries: ours.log.entries } });
  Object.assign(foreign.log.entries[0].response, { status: 307, redirectURL: `${BASE}b` });
  await check(400, fc.oneof(damaged(ours), damaged(foreign)), ({ text }) => {
    try {
      replayerOf(text).answer(post);
    } catch (error) {
      assert(error instanceof UsageError || error instanceof TabspecError && error.name === "ReplayMissError", error);
      assert.match(error.message, /a\.har/);
    }
  });
});
