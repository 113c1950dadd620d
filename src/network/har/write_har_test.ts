import assert from "node:assert/strict";
import { identify } from "../../base/digest.ts";
import { responseRecord, specRecord } from "../../evidence/testing.ts";
import { readHar } from "./read_har.ts";
import { isSameRecording, writeHar } from "./write_har.ts";

const [LIVE, KEPT] = ["http://127.0.0.1:4567", "http://shop.test"];
const blobs = new Map();

function blob(content) {
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  blobs.set(identify(bytes).digest, bytes);
  return identify(bytes);
}

const exchange = (path, fields = {}) => responseRecord(LIVE + path, { body: blob(""), ...fields });

function write(responses, ignored = {}) {
  return writeHar(specRecord("a.spec.ts", { baseUrl: LIVE, responses }), {
    baseUrl: KEPT,
    ignored: { params: [], fields: [], ...ignored },
    readBlob: (digest) => Promise.resolve(blobs.get(digest)),
  });
}

const entriesOf = async (responses) => JSON.parse(await write(responses)).log.entries;
const outcomesOf = async (responses) =>
  readHar("a.har", new TextEncoder().encode(await write(responses)), () => {}).exchanges.map(({ outcome }) => outcome);

Deno.test("times, trace ids, boundaries, ignored values and races leave no mark on a recording", async () => {
  const run = (n) => [
    exchange(`/a?q=1&t=${n}`, {
      headers: {
        date: `day ${n}`,
        "x-request-id": `${n}`,
        "set-cookie": `theme=dark; Expires=1 Jan 299${n} 00:00 GMT`,
      },
      requestHeaders: { "user-agent": `Chrome/${n}` },
    }),
    exchange("/b", { method: "POST", requestBody: blob(`{"at":${n},"item":7}`) }),
    exchange("/c", {
      method: "POST",
      requestHeaders: { "content-type": `multipart/form-data; boundary=edge${n}` },
      requestBody: blob(`--edge${n}\r\n\r\nx\r\n--edge${n}--`),
    }),
  ];
  const ignored = { params: ["t"], fields: ["at"] };
  const text = await write(run(1), ignored);
  assert.equal(await write(run(2).reverse(), ignored), text);
  assert.deepEqual(JSON.parse(text).log.entries.map(({ request }) => [request.url, request.postData?.text]), [
    ["http://shop.test/a?q=1", undefined],
    ["http://shop.test/b", '{"item":7}'],
    ["http://shop.test/c", "------tabspec\r\n\r\nx\r\n------tabspec--"],
  ]);
});

Deno.test("requests to one address keep their order", async () => {
  const entries = await entriesOf([exchange("/b?z"), exchange("/a"), exchange("/b?y")]);
  assert.deepEqual(entries.map(({ request }) => request.url), [`${KEPT}/a`, `${KEPT}/b?z`, `${KEPT}/b?y`]);
});

Deno.test("what will answer again by itself is left out", async () => {
  const others = [{ answeredBy: "route" }, { byBrowser: true }, { fromServiceWorker: true }, { type: "preflight" }];
  assert.deepEqual(await entriesOf([...others, { url: "data:,a" }].map((fields) => exchange("/", fields))), []);
});

Deno.test("bodies come back byte for byte, also with a byte order mark or in no encoding", async () => {
  const bodies = [[0xef, 0xbb, 0xbf, 0x61], [0xff, 0, 0xfe], [0x63, 0xe9], [0xc3, 0xa9], []];
  const outcomes = await outcomesOf(bodies.map((bytes) => exchange("/", { body: blob(new Uint8Array(bytes)) })));
  assert.deepEqual(outcomes.map(({ reply }) => [...reply.body]), bodies);
});

Deno.test("a response that fell short comes back as what it was", async () => {
  const outcomes = await outcomesOf([
    exchange("/", { status: 0, body: { missing: "failed", reason: "net::ERR_CONNECTION_REFUSED" } }),
    exchange("/", { status: 0, body: { missing: "incomplete", reason: "the spec ended" } }),
    exchange("/", { body: { missing: "tooLarge", reason: "over the limit" } }),
    exchange("/", { body: { missing: "failed", reason: "net::ERR_CONTENT_LENGTH_MISMATCH", partial: blob("ha") } }),
  ]);
  assert.deepEqual(outcomes.slice(0, 3), [
    { kind: "failed", code: "connectionrefused" },
    { kind: "unanswered" },
    { kind: "unknown", reason: "over the limit" },
  ]);
  assert.deepEqual([outcomes[3].kind, [...outcomes[3].reply.body]], ["broken", [104, 97]]);
});

Deno.test("a file that the browser took from its cache has its earlier body, and a fetch has not", async () => {
  const lost = { missing: "lost", reason: "evicted" };
  const twice = (type) => [exchange("/", { type, body: blob("a") }), exchange("/", { type, body: lost })];
  assert.deepEqual([...(await outcomesOf(twice("script")))[1].reply.body], [97]);
  assert.equal((await outcomesOf(twice("fetch")))[1].kind, "unknown");
});

Deno.test("recordings are the same if only unlike requests changed places", async () => {
  const [one, two, twoAgain] = [exchange("/?1"), exchange("/?2"), exchange("/?2", { status: 500 })];
  const recorded = await write([one, two, twoAgain]);
  assert(isSameRecording(recorded, await write([two, twoAgain, one])));
  assert(!isSameRecording(recorded, await write([one, twoAgain, two])));
  assert(!isSameRecording("<<<<<<< HEAD", recorded));
});
