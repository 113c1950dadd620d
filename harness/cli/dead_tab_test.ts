import assert from "node:assert/strict";
import { Progress } from "../../src/base/progress.ts";
import { HeadlessBackend } from "../../src/drivers/headless/backend.ts";
import { DEFAULT_VIEWPORT } from "../../src/tab/viewport.ts";
import { descendantsOf, signalAll } from "../support/processes.ts";

Deno.test("a tab whose process dies as it opens is replaced", async () => {
  await using backend = new HeadlessBackend({ headed: false, sandbox: true });
  using progress = new Progress(undefined, 60_000);
  let victims = [];
  await using context = await backend.open(progress, {
    viewport: DEFAULT_VIEWPORT,
    // The driver reads this once the page is there, before it has answered anything.
    get initScripts() {
      for (let looks = 0; !victims.length; looks++) {
        assert(looks < 5000, "No renderer started");
        victims = descendantsOf(Deno.pid).filter(({ command }) => command.includes("--type=renderer"));
        signalAll(victims);
      }
      return [];
    },
  });
  const driver = context.firstTab;
  const script = { frameId: driver.frames()[0].id, world: "page", expression: "'alive'" };
  assert.equal(await driver.evaluate(progress, script), "alive");
});

for (const [victim, flag] of Object.entries({ browser: "--user-data-dir", renderer: "--type=renderer" })) {
  Deno.test(`a worker's tab is replaced if its ${victim} dies while it is being checked`, async () => {
    let openings = 0;
    class Dying extends HeadlessBackend {
      async openToKeep(progress, options) {
        const context = await super.openToKeep(progress, options);
        if (!openings++) signalAll(descendantsOf(Deno.pid).filter(({ command }) => command.includes(flag)));
        return context;
      }
    }
    await using backend = new Dying({ headed: false, sandbox: true, resetsTabs: true });
    await using seat = backend.newSeat();
    using progress = new Progress(undefined, 20_000);
    await using context = await seat.open(progress, { viewport: DEFAULT_VIEWPORT, initScripts: [] });
    const driver = context.firstTab;
    const script = { frameId: driver.frames()[0].id, world: "page", expression: "'alive'" };
    assert.equal(await driver.evaluate(progress, script), "alive");
    assert.equal(openings, 2);
  });
}
