import assert from "node:assert/strict";
import { assertShows, playGuide } from "./guide.ts";
import { GUIDES } from "./pages.ts";

assert.notEqual(GUIDES.length, 0);
for (const guide of GUIDES) {
  Deno.test(`${guide.name} works as shown`, async () => {
    assert.notEqual(await playGuide(guide), 0);
  });
}

Deno.test("shown output may leave out lines and times, but not differ", () => {
  const output = "✓ a (12 ms)\n✗ b (1.5 s)\n\n  1 passed, 1 failed\n";
  assertShows(output, "✓ a (0.4 s)\n…\n1 passed…");
  for (const shown of ["✓ b (1.5 s)", "1 passed", "✗ b (1.5 s)\n✓ a (12 ms)"]) {
    assert.throws(() => assertShows(output, shown), /The guide shows/);
  }
});
