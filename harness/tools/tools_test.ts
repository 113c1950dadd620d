import assert from "node:assert/strict";
import { startService } from "../service/server.ts";
import { createProject } from "../support/project.ts";
import { apiSteps, AS_PAGE, mount } from "./api_steps.ts";
import { HELPERS } from "./viewer.ts";
import { FILES, HOSTILE, OWN_PAGE, SECRET } from "./workspace.ts";

Deno.test("mounted tools and the live page", async (t) => {
  using project = createProject(FILES);
  using viewerProject = createProject({ "tabspec.json": { timeout: 120_000, actionTimeout: 60_000 } });
  await using services = new AsyncDisposableStack();
  const serve = async (where, ...args) => services.use(await startService(where, args, { env: { SHOP_KEY: SECRET } }));
  // A second server lends the browser: its named tab stays open between the steps.
  let [service, viewer] = await Promise.all([serve(project), serve(viewerProject)]);
  const browse = async (code, params, { isQuiet = true } = {}) => {
    const run = await viewer.run({ tab: "viewer", code: `${HELPERS}\n${code}`, params });
    assert.equal(run.status, "passed", run.error);
    // A breach of a page's policy shows in the console.
    const [{ pageErrors, console }] = run.record.specs;
    assert.deepEqual([pageErrors, isQuiet ? console : []], [[], []]);
    return run.value;
  };

  await apiSteps(t, service, project);

  await t.step("the page takes the token from a prompt or the fragment, and leaves it in no URL", async () => {
    const seen = await browse(
      `await tab.goto(params.origin);
      for (const token of ["wrong", params.token]) {
        await tab.fill("input[type=password]", token);
        await tab.press("Enter");
        await (token === "wrong" ? shown("[role=alert]", "refuses") : shown("[role=status]", "Connected"));
      }
      await tab.evaluate(() => sessionStorage.clear());
      await tab.goto("about:blank");
      await tab.goto(params.origin + "/#token=" + params.token);
      await shown("[aria-label=Runs]", "by a removed tool");
      await tab.reload();
      await shown("main h2", "mounting");
      return await tab.evaluate((token) => [location.href, performance.getEntries().some(({ name }) => name.includes(token))], params.token);`,
      { origin: service.origin, token: service.token },
      { isQuiet: false },
    );
    assert.deepEqual(seen, [`${service.origin}/`, false]);
  });

  const turn = await service.turn("chat");
  const call = (callId, code) =>
    turn.write({ type: "call_start", callId }, { type: "call_delta", callId, delta: code }, {
      type: "call_end",
      callId,
    });

  await t.step("a thread grows in place, with each run at its call", async () => {
    turn.write({ type: "text", delta: HOSTILE + "\nline".repeat(60) }, { type: "thinking", delta: "Look " });
    const code =
      `await tab.goto("/"); await tab.screenshot(); display(params.text); return { title: await tab.title() };`;
    call("first", code);
    await service.start({ code, params: { text: HOSTILE }, thread: "chat", callId: "first" });
    await browse(`
      await tab.click('a[href="#thread=chat"]');
      await shown(".thinking .script-call .run", '{ title: "Shop" }');
      await tab.click(".run summary");
      await tab.scrollIntoView(".card .step img");
      await tab.waitForFunction(() => document.querySelector(".card .step img").naturalWidth === 1280);
      await tab.evaluate(() => {
        window.card = document.querySelector(".card");
        document.querySelector("main").scrollTop = 200;
      });`);

    turn.write({ type: "thinking", delta: "closer" }, { type: "thinking_end" });
    const holding = `display("holding on"); await wait(200_000);`;
    call("second", holding);
    const held = await service.start({ code: holding, thread: "chat", callId: "second" });
    const seen = await browse(`
      await shown(".turn > .rows > .script-call .output", "holding on");
      const kept = await tab.evaluate(() => [card.checkVisibility(), document.querySelector("main").scrollTop]);
      await tab.click(".turn > .rows > .script-call button");
      await shown(".run .tag", "Interrupted");
      return [kept, await tab.evaluate(() => [
        document.querySelector(".prose").textContent.split("\\n")[0],
        document.querySelector(".output").textContent.includes(document.querySelector(".prose").textContent.split("\\n")[0]),
        document.querySelector(".thinking .prose").textContent,
        document.querySelectorAll("img[src=x]").length,
      ])];`);
    assert.deepEqual(seen, [[true, 200], [HOSTILE, true, "Look closer", 0]]);
    assert.equal((await service.get(`/api/runs/${held}`)).status, "interrupted");
    await turn.end();
  });

  const params = { name: HOSTILE, count: 2, hold: false, tags: ["a"] };
  const form = await mount(service, { spec: "specs/echo.spec.ts", title: "Greeter", params });
  const own = await mount(service, { spec: "specs/echo.spec.ts", title: "Own", page: OWN_PAGE });

  await t.step("the default form keeps its params' types, shows the result, and cancels", async () => {
    const seen = await browse(
      `await tab.click("text/Greeter");
      const frame = await toolFrame();
      await frame.fill("[name=count]", "3.5");
      await frame.fill("[name=tags]", "[");
      const invalid = await frame.count("textarea:invalid");
      await frame.fill("[name=tags]", '[{"b": null}]');
      await frame.click("[type=submit]");
      await shown("[role=status]", "Passed", frame);
      const result = [await frame.text(".output"), await frame.text(".value pre")];
      await frame.fill("[name=name]", "again");
      await frame.check("[name=hold]");
      await frame.click("[type=submit]");
      await shown(".output", "hello again", frame);
      await frame.click("text/Cancel");
      await shown("[role=status]", "Interrupted", frame);
      return { invalid, result, sandbox: await tab.attr("iframe", "sandbox") };`,
      { id: form.id },
    );
    assert.deepEqual([seen.invalid, seen.sandbox], [1, "allow-scripts allow-forms"]);
    assert.equal(seen.result[0].trim(), `hello ${HOSTILE}`);
    assert.match(seen.result[1], /count: 3\.5,\s+hold: false,\s+tags: \[\{ b: null \}\]/);
  });

  await t.step("tools survive a restart, and the page catches up without a reload", async () => {
    service.signal("SIGTERM");
    await service.done;
    await browse(`await shown("[role=status]", "Reconnecting");`, {}, { isQuiet: false });
    project.write({ [`.tabspec/service/tools/${"0".repeat(48)}.json`]: "{" });
    service = await serve(project, "--port", new URL(service.origin).port);
    assert.deepEqual((await service.get("/api/tools")).tools.map(({ id }) => id).sort(), [form.id, own.id].sort());
    const id = await service.start({ spec: "specs/shop.spec.ts" });
    const name = await browse(
      `await shown("[aria-label=Runs]", "shop.spec.ts");
      const name = await (await toolFrame()).value("[name=name]");
      await tab.setDialogPolicy("accept");
      await tab.click("text/Remove");
      await tab.waitForFunction(() => !document.querySelector("nav").textContent.includes("Greeter"));
      await tab.click('a[href="#run=' + params.run + '"]');
      await shown(".card [aria-label=Output]", '"Shop"');
      return name;`,
      { id: form.id, run: id },
      { isQuiet: false },
    );
    assert.equal(name, "again");
    assert.equal((await service.call("GET", form.path)).status, 404);
    assert.equal((await service.call("GET", `${own.path}api/runs/${id}`, undefined, AS_PAGE)).status, 404);
  });

  await t.step("a tool's own page has TabspecTool, and reaches nothing else", async () => {
    const seen = await browse(
      `await tab.goto(params.url + "page");
      const direct = await tab.evaluate(() => origin);
      await tab.goto(params.url);
      const frame = await toolFrame();
      await frame.click("button");
      await shown("pre", "{", frame);
      return { direct, ...JSON.parse(await frame.text("pre")) };`,
      { id: own.id, url: own.url.replace("127.0.0.1", "localhost") },
      { isQuiet: false },
    );
    assert.deepEqual(seen, {
      direct: "null",
      value: { name: "own" },
      waiting: ["AbortError", "running", "interrupted"],
      aborted: "interrupted",
      frozen: [true, "run", "get", "cancel", "wait", "runAndWait"],
      refusals: [404, 413, 'Unknown option "every": there are interval, signal and onUpdate'],
      confined: ["null", "", "SecurityError", "SecurityError", "TypeError"],
      colour: "rgb(1, 2, 3)",
    });
  });
});
