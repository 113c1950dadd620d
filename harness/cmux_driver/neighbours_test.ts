/** What the driver does to the user's panes and profiles, and how it shares cmux with others. */
import assert from "node:assert/strict";
import { assertExit, assertPassed, eventually } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate, html } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { lookAt } from "./manners.ts";
import { ask, dial } from "./proxy.ts";
import { runOn, startOn, startOwnHost } from "./stage.ts";

const CMUX_CONNECTIONS = 32;
const FRAME = "new Promise((resolve) => requestAnimationFrame(() => resolve(document.visibilityState)))";

Deno.test("the cmux driver beside the user", async (t) => {
  await using host = await startOwnHost();
  await using server = startServer({ "/": html(`<button onclick="this.textContent = 'Done'">Go</button>`) });
  const base = ["--base-url", server.origin];
  const { profile: work } = await ask(host.socket, "browser.profiles.create", { name: "Work" });
  const { surface_id: usersTab } = await ask(host.socket, "browser.open_split", { profile: work.id });
  const before = await lookAt(host);
  const defaultProfile = async () => (await ask(host.socket, "browser.profiles.list")).current_profile_id;

  /** A run whose one spec stays in the middle until `open` is called. */
  async function startHeldRun(project, name, env) {
    const { hold, reached, open } = gate();
    server.routes[`/${name}`] = hold;
    project.write(
      specFiles({ a: `await tab.goto("/"); await tab.evaluate(async () => void await fetch("/${name}"));` }),
    );
    const live = startOn(host, project, base, env);
    await live.reach(reached);
    return { ...live, open };
  }

  await t.step("parallel specs are all shown, and so is the user's tab", async () => {
    const [met, seen] = [Promise.withResolvers(), []];
    server.routes["/meet"] = async () => {
      if (seen.push(await lookAt(host)) === 2) met.resolve();
      await met.promise;
      return html("")();
    };
    const spec = `await tab.goto("/");
      await tab.evaluate(async () => void await fetch("/meet", { method: "POST" }));
      return await tab.evaluate("document.visibilityState");`;
    using project = createProject(specFiles({ a: spec, b: spec }));
    const run = await runOn(host, project, [...base, "--workers", "2"]);
    for (const name of ["a", "b"]) assertPassed(run.spec(name), "visible");
    assert(seen[1].surfaces.every(({ isShown }) => isShown));
    assert(seen[1].surfaces.some(({ id }) => id === usersTab));
    assert.deepEqual(await lookAt(host), before);
  });

  await t.step("two runs at once leave each other alone, and the user's default profile as it was", async () => {
    using one = createProject();
    using two = createProject();
    await using first = await startHeldRun(one, "first");
    await using second = await startHeldRun(two, "second", { HOME: one.tmp });
    // Tabs that the user opens during a long spec must not land in its profile.
    await eventually(async () => assert.equal(await defaultProfile(), work.id));
    for (const live of [first, second]) {
      live.open();
      assertPassed((await live.finish()).spec("a"));
    }
    assert.deepEqual(await lookAt(host), before);
  });

  await t.step("what a killed run left is undone by the next, which gets by on one connection", async () => {
    using project = createProject();
    await using killed = await startHeldRun(project, "killed");
    killed.signal("SIGKILL");
    await killed.done;
    assert.equal((await lookAt(host)).profiles.length, before.profiles.length + 1);

    using others = new DisposableStack();
    for (let i = 1; i < CMUX_CONNECTIONS; i++) {
      const peer = others.adopt(await dial(host.socket), (each) => each.close());
      await peer.write({ id: 1, method: "system.ping" });
      await peer.read();
    }
    project.write(specFiles({ a: `await tab.goto("/"); await tab.click("button"); return await tab.text("button");` }));
    const run = await runOn(host, project, base);
    assertPassed(run.spec("a"), "Done");
    others.dispose();
    assert.deepEqual(await lookAt(host), before);
  });

  await t.step("in a workspace that is out of sight a spec passes, and its record says so", async () => {
    const { surface_id } = await ask(host.socket, "workspace.create");
    using project = createProject(specFiles({
      a: `await tab.goto("/");
        await tab.click("button");
        await tab.screenshot({ fullPage: true, silent: true });
        return [await tab.text("button"), await tab.evaluate(${JSON.stringify(FRAME)})];`,
    }));
    const run = await runOn(host, project, base, { CMUX_SURFACE_ID: surface_id });
    assertExit(run, 0);
    assertPassed(run.spec("a"), ["Done", "hidden"]);
    assert.match(run.spec("a").notes.join(), /cmux was not showing the page/);
    assert.deepEqual(await lookAt(host), before);
  });
});
