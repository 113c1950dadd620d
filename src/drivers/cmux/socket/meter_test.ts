import assert from "node:assert/strict";
import { Meter } from "./meter.ts";

Deno.test("requests in a row count each, side by side once, and standing ones apart", async () => {
  const meter = new Meter();
  const send = () => meter.count(Promise.resolve(), false);
  meter.count(new Promise(() => {}), true);
  await send();
  await Promise.all([send(), send(), send()]);
  assert.deepEqual([meter.roundTrips, meter.standing, meter.isIdle], [2, 1, true]);

  // A slow request does not hide a chain beside it.
  meter.count(new Promise(() => {}), false);
  await send();
  await send();
  assert.deepEqual([meter.roundTrips, meter.isIdle], [4, false]);
});
