import assert from "node:assert/strict";
import fc from "fast-check";
import { decodeValue, encodeValue } from "./value_codec.ts";

Deno.test("any value that can be carried comes back equal", () => {
  const key = fc.oneof(fc.constantFrom("$type", "value", "__proto__"), fc.string());
  const value = fc.anything({ key, withBigInt: true, withMap: true, withSet: true, withUnicodeString: true });
  fc.assert(fc.property(value, (given) => assert.deepEqual(decodeValue(encodeValue(given)), given)), {
    seed: 1,
    numRuns: 300,
  });
});

Deno.test("what cannot be carried is named by its place", () => {
  const loop = { items: [] };
  loop.items.push(loop);
  assert.throws(() => encodeValue(loop), /value\.items\[0\] is a cycle/);
  assert.throws(() => encodeValue({ run() {} }), /value\.run is a function/);
  const shared = {};
  assert.equal(encodeValue([shared, shared]), "[{},{}]");
});
