import assert from "node:assert/strict";
import { byteSize, duration } from "./labels.ts";
import { formatValue } from "./values.ts";

Deno.test("a stored value is written as the JavaScript that it stands for", () => {
  for (
    const [$type, value, expected] of [
      ["undefined", undefined, "undefined"],
      ["bigint", "12", "12n"],
      ["bytes", "AAAAAA==", "bytes(4)"],
      ["RegExp", { source: "a+", flags: "i" }, "/a+/i"],
      ["Map", [["a", 1]], 'Map([["a", 1]])'],
      ["object", [{ $type: "the user's own" }], `{ $type: "the user's own" }`],
    ]
  ) assert.equal(formatValue({ $type, value }), expected);
});

Deno.test("a wide value is spread over lines, and a bottomless one is cut", () => {
  const long = "a".repeat(80);
  assert.equal(formatValue({ items: [long], none: {} }), `{\n  items: [\n    "${long}"\n  ],\n  none: {}\n}`);
  assert.match(formatValue(Array.from({ length: 50_000 }).reduce((inner) => [inner], 0)), /\[…\]/);
});

Deno.test("times and sizes change their unit where rounding would reach it", () => {
  assert.deepEqual([999.4, 999.6, 59_400, 59_990, 125_000].map(duration), [
    "999 ms",
    "1.0 s",
    "59.4 s",
    "1 min 0 s",
    "2 min 5 s",
  ]);
  assert.deepEqual([1023, 1024, 1_572_864].map(byteSize), ["1023 B", "1.0 KiB", "1.5 MiB"]);
});
