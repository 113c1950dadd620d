import assert from "node:assert/strict";
import { isNoise, withoutNoise } from "./likely_noise.ts";

Deno.test("tokens, ids and times look like noise", () => {
  const pairs = [
    ["0f3a9c5e77b1d2e4a6c8", "a1b2c3d4e5f60718293a"],
    ["3b241101-e2bb-4255-8caf-4136c566a962", "f47ac10b-58cc-4372-a567-0e02b2c3d479"],
    ["kX9_wQ2mLp7ZrT4vB1nYc8Hs0dE6MTc2NzIy", "Zq3-Rt8uWm1KxC5bN7jVa2Fg9hL6MTc2NzIz"],
    ["2026-01-02T03:04:05.678Z", "2026-01-02T03:09:00.001Z"],
    ["Fri, 02 Jan 2026 03:04:05 GMT", "Fri, 02 Jan 2026 03:04:59 GMT"],
    ["1767225600", "1767225999"],
    ["0.8273645519283746", "0.11928374655647"],
    ["Page: 1ms Template: 0ms", "Page: 12ms Template: 1ms"],
  ];
  for (const [a, b] of pairs) assert(isNoise(`<i>${a}</i>`, `<i>${b}</i>`), a);
});

Deno.test("prices, counts, dates, words and long names do not", () => {
  const pairs = [
    ["12.50", "13.50"],
    ["order 1041", "order 1042"],
    ["2026-01-02", "2026-01-03"],
    ["getElementsByTagName", "getElementsByClassName"],
    ["col-md-6-button-primary", "col-md-6-button-secondary"],
    ["MAX_UPLOAD_SIZE_BYTES", "MIN_UPLOAD_SIZE_BYTES"],
    ["token 0f3a9c5e77b1d2e4a6c8", "token "],
  ];
  for (const [a, b] of pairs) assert(!isNoise(`<i>${a}</i>`, `<i>${b}</i>`), a);
});

Deno.test("a change beside noise stays, and so does a token that did not change", () => {
  const page = (csrf, price) => `build=9e107d9d372bb6826bd8 csrf=${csrf} price=${price}`;
  assert.deepEqual(withoutNoise(page("0f3a9c5e77b1d2e4a6c8", 4), page("a1b2c3d4e5f60718293a", 5)), [
    page("{varies}", 4),
    page("{varies}", 5),
  ]);
});
