import assert from "node:assert/strict";
import fc from "fast-check";
import { LineSplitter, LineTooLongError } from "./lines.ts";

Deno.test("lines come out the same however the bytes are split", () => {
  const line = fc.string({ unit: "grapheme" }).filter((text) => !text.includes("\n"));
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, size) => {
    const bytes = new TextEncoder().encode(lines.map((text) => `${text}\n`).join(""));
    const splitter = new LineSplitter(1000);
    const found = [];
    for (let at = 0; at < bytes.length; at += size) found.push(...splitter.push(bytes.subarray(at, at + size)));
    assert.deepEqual(found, lines);
  });
  fc.assert(property, { seed: 1 });
});

Deno.test("a line over the limit is refused before it ends", () => {
  const splitter = new LineSplitter(4);
  splitter.push(new Uint8Array(3));
  assert.throws(() => splitter.push(new Uint8Array(3)), LineTooLongError);
});
