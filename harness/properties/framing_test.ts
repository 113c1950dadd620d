import assert from "node:assert/strict";
import fc from "fast-check";
import { LineSplitter, LineTooLongError } from "../../src/base/lines.ts";
import { Framer } from "../../src/cmux_host/framing.ts";
import { decodeReply, encodeRequest } from "../../src/drivers/cmux/socket/wire.ts";
import { check, damaged } from "./check.ts";

/** Line ends, and whole and broken characters. */
const stream = fc.array(fc.constantFrom(10, 13, 97, 0, 0xc3, 0xa9, 0xef, 0xbb, 0xbf, 0xf0, 0x9f), { size: "medium" })
  .map((bytes) => new Uint8Array(bytes));
const size = fc.integer({ min: 1, max: 12 });
const decode = (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

function feed(reader, bytes, size) {
  const lines = [];
  for (let at = 0; at < bytes.length; at += size) lines.push(...reader.push(bytes.subarray(at, at + size)));
  return lines;
}

Deno.test("any bytes, however cut, give the lines that splitting them whole would", () =>
  check(200, stream, size, (bytes, size) => {
    assert.deepEqual(feed(new LineSplitter(Infinity), bytes, size), decode(bytes).split("\n").slice(0, -1));
    assert.deepEqual(feed(new Framer(true), bytes, size), decode(bytes).split(/(?<!\r)\n/).slice(0, -1));
  }));

Deno.test("a stream is refused exactly when one of its lines is over the limit", () =>
  check(200, stream, size, fc.nat(30), (bytes, size, limit) => {
    const read = () => feed(new LineSplitter(limit), bytes, size);
    if (String.fromCharCode(...bytes).split("\n").some(({ length }) => length > limit)) {
      assert.throws(read, LineTooLongError);
    } else read();
  }));

Deno.test("the host refuses a line over 16 MiB", () => {
  const framer = new Framer(true);
  framer.push(new Uint8Array(16 * 1024 * 1024));
  assert.throws(() => framer.push(new Uint8Array(1)), LineTooLongError);
});

Deno.test("any request reaches either dialect whole", () =>
  check(100, fc.json({ stringUnit: "binary", maxDepth: 2 }), size, fc.boolean(), (json, size, decodesLines) => {
    const { id, line } = encodeRequest("m", { value: JSON.parse(json) });
    const lines = feed(new Framer(decodesLines), new TextEncoder().encode(`${line}\n`), size);
    assert.deepEqual(lines.map((text) => JSON.parse(text)), [{ id, method: "m", params: { value: JSON.parse(json) } }]);
  }));

Deno.test("a damaged reply is a result only if it still says ok to this request", () => {
  const replies = [{ ok: true, id: 7, result: {} }, { ok: false, id: 7, error: { code: "c", message: "m" } }];
  return check(200, fc.oneof(...replies.map(damaged)), fc.nat(), ({ text }, cut) => {
    const { ok, id } = JSON.parse(text);
    assert.equal(decodeReply(text, { id: 7 }).kind === "result", ok === true && id === 7);
    assert.equal(decodeReply(text.slice(0, cut % text.length), { id: 7 }).kind, "garbage");
  });
});
