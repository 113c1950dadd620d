import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { startService } from "../service/server.ts";
import { assertLike, having } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { AS_PAGE, mount } from "./api_steps.ts";
import { startViewer } from "./viewer.ts";
import { HOSTILE } from "./workspace.ts";

const FILES = {
  "tabspec.json": { site: "site", out: "runs", timeout: 240_000, workers: 1 },
  "site/index.html": `<title>Shop</title><h1>Shop</h1>`,
  "site/stock.json": `{"kettles":4711}`,
  ...specFiles({
    greet: `display("hello " + params.name); if (params.hold) await wait(200_000); return params.name;`,
    checks: `import { test } from "tabspec";
      test("opens", () => {});
      test(${JSON.stringify(HOSTILE)}, () => { throw new Error("Sold out\\nBalance 4711"); });
      test.skip("later", () => {});`,
  }),
};
const HOLDING = `display("holding on"); await wait(200_000);`;

Deno.test("the live page and a tool's form, through queues, reloads and restarts", async (t) => {
  using project = createProject(FILES);
  await using viewer = await startViewer();
  await using services = new AsyncDisposableStack();
  let service = services.use(await startService(project));
  const { origin, token } = service;
  const { browse } = viewer;
  const restart = async (meanwhile = () => {}) => {
    await browse(`await tab.goto("about:blank");`);
    await service[Symbol.asyncDispose]();
    meanwhile();
    service = services.use(await startService(project, ["--port", new URL(origin).port]));
  };

  await t.step("an older run has its pictures and bodies after a restart, one of an earlier release too", async () => {
    const code = `await tab.goto("/stock.json"); await tab.goto("/"); await tab.screenshot();`;
    const [kept, earlier] = [await service.run({ code }), await service.run({ code, tab: "a" })];
    await restart(() => {
      // As a release that kept no blobs left it.
      const file = `.tabspec/service/runs/${earlier.id}.json`;
      const { format, content: { blobBytes: _, ...content } } = JSON.parse(project.read(file));
      project.write({ [file]: { format, content } });
      Deno.removeSync(project.path(`.tabspec/service/blobs/${earlier.id}`), { recursive: true });
    });
    // Another server has taken a number meanwhile.
    await service.run({ code: "return 3" });
    Deno.mkdirSync(project.path("runs/4"));
    await service.run({ code: "return 5" });
    const valueIn = (n) => JSON.parse(project.read(`runs/${n}/run.json`)).specs[0].value;
    const hex = kept.record.specs[0].screenshots[0].digest.replace("sha256:", "");
    assert.deepEqual([3, 5].map(valueIn), [3, 5]);
    for (const n of [1, 2]) {
      assert(existsSync(project.path(`runs/${n}/blobs/${hex}`)), "A restart wrote over an earlier run");
      Deno.removeSync(project.path(`runs/${n}`), { recursive: true });
    }

    for (const run of [kept, earlier]) {
      assert.deepEqual(await service.get(`/api/runs/${run.id}`), run);
      const previews = Object.values(await service.get(`/api/runs/${run.id}/previews/0`));
      assert.deepEqual(previews.filter(({ kind }) => kind === "unavailable"), []);
      assert(previews.some(({ text }) => text?.includes("4711")));
      assert.equal((await service.call("GET", `/api/runs/${run.id}/blobs/${hex}`)).status, 200);
      await browse(
        `await tab.goto("about:blank");
        await tab.goto(params.url);
        await tab.scrollIntoView(".card img");
        await tab.waitForFunction(() => document.querySelector(".card img").naturalWidth === 1280);`,
        { url: `${origin}/#token=${token}&run=${run.id}` },
      );
    }
  });

  await t.step("a run says that it is queued until it begins, and cancelling leaves the focus on it", async () => {
    const first = await service.start({ code: HOLDING });
    const [second, third] = [await service.start({ code: HOLDING }), await service.start({ code: "1", thread: "t" })];
    const news = await service.events(`/api/runs/${second}/events`);
    assertLike(await service.get(`/api/runs/${second}`), having({ status: "running", queued: true }));
    const cancel = `await tab.focus("main header button");
      await tab.press("Enter");
      await shown("main header .tag", "Interrupted");
      return await tab.evaluate(() => document.activeElement.matches("main header:has(.tag)"));`;
    const stays = await browse(
      `await tab.click('a[href="#thread=t"]');
      await shown("main header .tag", "Queued");
      await tab.waitForFunction(() => document.querySelectorAll("nav [aria-label=Queued]").length === 2);
      ${cancel}`,
    );
    assert.equal(stays, true);
    assertLike(await service.ended(third), having({ status: "interrupted", queued: undefined }));

    await browse(`await tab.click(params.link); await shown("main .whole .tag", "Queued");`, {
      link: `nav a[href="#run=${second}"]`,
    });
    await service.call("DELETE", `/api/runs/${first}`);
    assert.equal(await browse(`await shown("main header .tag", "Running"); ${cancel}`), true);
    const statuses = (await Array.fromAsync(news)).filter(({ event }) => event === "status");
    assert.deepEqual(statuses.map(({ data }) => data.queued ?? data.status), [true, "running", "interrupted"]);
  });

  await t.step("a tool shows how each test of a test file ended", async () => {
    const tool = await mount(service, { spec: "specs/checks.spec.ts" });
    const { lines, url } = await browse(
      `await tab.goto(params.url);
      const form = await toolFrame();
      await form.click("[type=submit]");
      await shown("[role=status]", "Failed", form);
      const lines = await form.evaluate(() => [...document.querySelectorAll(".tests li")].map(({ children }) =>
        [children[0].ariaLabel, children[1].textContent, children[3]?.textContent ?? ""]));
      return { lines, url: await form.evaluate(() => location.href) };`,
      tool,
    );
    assertLike(lines.sort(), [["Failed", HOSTILE, /Sold out$/], ["Passed", "opens", ""], ["Skipped", "later", ""]]);
    const { body } = await service.call("GET", `${tool.path}api/runs/${url.split("#run=")[1]}`, undefined, AS_PAGE);
    assert.equal(body.tests.length, 3);
    assert.doesNotMatch(JSON.stringify(body), /Balance/);
  });

  const greeter = await mount(service, { spec: "specs/greet.spec.ts", params: { name: "Ada", hold: false } });

  await t.step("a form has its run after a reload, in a tab of its own and on the live page", async () => {
    for (const url of [greeter.url, `${origin}/#tool=${greeter.id}`]) {
      const seen = await browse(
        `await tab.goto(params.url);
        let form = await toolFrame();
        await form.waitFor("[type=submit]");
        const before = await form.evaluate(() => document.querySelector("[role=status]").textContent);
        await form.check("[name=hold]");
        await form.click("[type=submit]");
        await shown(".output", "hello Ada", form);
        await tab.reload();
        form = await toolFrame();
        await shown("[role=status]", "Running", form);
        await form.click("text/Cancel");
        await shown("[role=status]", "Interrupted", form);
        const focus = await form.evaluate(() => document.activeElement.textContent);
        await form.fill("[name=name]", "Grace");
        await form.click("[type=submit]");
        await shown("[role=status]", "Passed", form);
        await tab.reload();
        await shown(".value", "Grace", await toolFrame());
        return [before, focus];`,
        { id: greeter.id, url },
      );
      assert.deepEqual(seen, ["", "Run"]);
    }
  });

  await t.step("signing out forgets the token and what was shown", async () => {
    const seen = await browse(`
      await tab.click("text/Sign out");
      await tab.waitFor("input[type=password]:focus");
      await tab.reload();
      await tab.waitFor("input[type=password]");
      return await tab.evaluate(() => [sessionStorage.length, location.href, document.querySelector("nav")]);`);
    assert.deepEqual(seen, [0, `${origin}/`, null]);
  });

  await t.step("a form says when its run is gone, and a run's blobs go with it", async () => {
    await restart(() => project.write({ "tabspec.json": { ...FILES["tabspec.json"], keepRuns: 1 } }));
    const { runs } = await service.get("/api/runs");
    const kept = [...Deno.readDirSync(project.path(".tabspec/service/blobs"))].map(({ name }) => name);
    assert.equal(runs.length, 10);
    assert.deepEqual(kept.filter((name) => !runs.some(({ id }) => id === name)), []);
    await browse(
      `await tab.goto(params.url); await shown("[role=alert]", "no longer kept", await toolFrame());`,
      { id: greeter.id, url: `${greeter.url}#run=${crypto.randomUUID()}` },
    );
  });
});
