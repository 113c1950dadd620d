import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { all, assertLike, eventually, not } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { refOf, startMcp } from "./client.ts";

const PASSWORD = "hunter2-Zebra";
const html = (text) => new Response(`<!doctype html>${text}`, { headers: { "content-type": "text/html" } });

/** Its ids differ at each load, and it signs in only once `hold.until` has come. */
function startApp() {
  const notes = [];
  const hold = { until: undefined };
  const id = () => `f${crypto.randomUUID()}`;
  const server = startServer({
    "/": () =>
      html(`<label>User <input id="${id()}"></label> <label>Password <input type="password" id="${id()}"></label>
        <button id="${id()}">Sign in</button> <button>Sign in with a key</button>
        <script>
          document.querySelector("button").onclick = async () => {
            const { ok } = await fetch("/session", { method: "POST", body: document.querySelector("[type=password]").value });
            if (ok) location = "/board";
          };
        </script>`),
    "/session": async (request) => {
      await hold.until;
      return new Response("", { status: [PASSWORD, "ada"].includes(await request.text()) ? 200 : 403 });
    },
    "/board": () =>
      html(`<title>Board</title> <a href="#">Notes ${notes.length + 1}</a>
        <input placeholder="New note"> <button data-testid="add" onclick="add()">Add</button>
        <div id="${id()}" class="tool" onclick="log.append('pen ')"><span>Pen</span></div>
        <div id="${id()}" title="Eraser" onclick="log.append('eraser ')" style="height: 20px"></div>
        <button onclick="log.append('outer ')">Close</button>
        <div role="dialog" aria-label="Tips"><button onclick="log.append('inner ')">Close</button></div>
        <output id="log"></output>
        <script>
          const add = () => fetch("/notes", { method: "POST", body: document.querySelector("input").value });
        </script>`),
    "/notes": async (request) => (notes.push(await request.text()), new Response("")),
  });
  return Object.assign(server, { notes, hold });
}

function assertHas(spec, lines) {
  for (const line of lines) assert(spec.includes(line), `No ${line} in:\n${spec}`);
}

Deno.test("saving keeps the work", async (t) => {
  await using app = startApp();
  using project = createProject({
    "tabspec.json": { baseUrl: app.origin, actionTimeout: 30_000, timeout: 120_000 },
    "playwright.config.mjs": `export default { testDir: "specs", use: { baseURL: "${app.origin}" } };`,
  });
  await using mcp = await startMcp(project);
  const { ok, refused, run } = mcp;
  const fail = (tab, code) => refused("run_script", { tab, code });
  const idOf = async (name, nth = 0) =>
    /Returned: (\d+)/.exec(
      await run("main", `return (await tab.observe()).elements.filter((each) => each.name === "${name}")[${nth}].id`),
    )[1];

  const form = await run("main", `await tab.goto("/"); return await tab.ariaSnapshot()`);
  const [user, password, button] = ['"User"', '"Password"', '"Sign in"'].map((label) => refOf(form, label));
  await fail(
    "main",
    `const who = "ada"; const unused = await tab.title(); nope(); function shout(s) { return s + "!" }`,
  );
  await run(
    "main",
    `await tab.fill("${user}", who); await tab.fill("${password}", "${PASSWORD}"); await tab.click("${button}")`,
  );
  await run("main", `await tab.waitForUrl("/board")`);
  const board = await run("main", `assert.equal(await tab.title(), "Board"); return await tab.ariaSnapshot()`);
  const [field, add, link] = ["textbox", '"Add"', "link"].map((label) => refOf(board, label));
  await fail(
    "main",
    `await tab.click("${link}"); await tab.fill("${field}", shout(who)); ` +
      `for (const each of ["${add}", "#gone"]) await tab.click(each, { timeout: each === "#gone" ? 50 : 30000 }); await tab.reload()`,
  );
  await eventually(() => assert.equal(app.notes.length, 1), 60_000);
  await run("main", `const choose = (id) => tab.id(id).click();`);
  await run("main", `await choose(${await idOf("Close", 1)});`);
  await run("main", `await expect(page.locator("#log")).toHaveText("inner"); await tab.extract("text");`);

  await t.step("as a script, with selectors, helpers, the done part of a failure, and no password", async () => {
    const reply = await ok("save_spec", { path: "specs/board.spec.ts" });
    assertLike(
      reply,
      all(
        /\(of 6, what took effect\)\. It passed from a clean start/,
        /Set PASSWORD \(the password typed into "Password"\) to run it: PASSWORD=… tabspec run specs\/board.spec.ts --secret PASSWORD/,
        /names that it needs from script 2/,
        not(/It still has/),
      ),
    );
    const spec = project.read("specs/board.spec.ts");
    assertHas(spec, [
      `const who = "ada"; function shout`,
      `tab.fill("label/User", who)`,
      `tab.fill("label/Password", secret("PASSWORD"))`,
      `tab.click('role/button[name="Sign in"][exact]')`,
      `tab.click('role/link[name="Notes"]')`,
      `await tab.click("testid/add", {"timeout":30000});\n\nawait tab.waitForResponse("/notes");`,
      `const choose = (id) => tab.locator(id).click();`,
      `choose('role/dialog[name="Tips"] >> role/button[name="Close"]')`,
    ]);
    assertLike(spec, not(/hunter2|unused|gone|reload|ariaSnapshot|observe/));
    assert.deepEqual(app.notes, ["ada!", "ada!"]);
    const ran = await cli(project, ["run", "specs/board.spec.ts", "--secret", "PASSWORD"], { env: { PASSWORD } });
    assert.equal(ran.code, 0, ran.output);
  });

  await t.step("as a module, which `tabspec test` runs too", async () => {
    const reply = await ok("save_spec", { path: "specs/module.spec.ts", as: "module" });
    assertLike(
      reply,
      all(/It passed from a clean start/, /tab fixture where Playwright has no plain equivalent: .*extract/),
    );
    assertHas(project.read("specs/module.spec.ts"), [
      `import { expect, test } from "@playwright/test";`,
      `test("module", async ({ page, tab }) => {\n  await page.goto("/");`,
      `page.getByLabel("Password").fill(secret("PASSWORD"))`,
      `page.getByRole("button", { name: "Sign in", exact: true }).click()`,
      `await expect(page.locator("#log")).toHaveText("inner")`,
    ]);
    const ran = await cli(project, ["test", "module", "--secret", "PASSWORD"], { env: { PASSWORD } });
    assert.equal(ran.code, 0, ran.output);
  });

  await t.step("without a trial run, nothing is written to the site", async () => {
    const before = app.notes.length;
    assert.match(await ok("save_spec", { path: "later.spec.ts", verify: false }), /It has not been run/);
    assert.equal(project.read("later.spec.ts"), project.read("specs/board.spec.ts"));
    assert.equal(app.notes.length, before);
  });

  await t.step("elements without a role go by their text or title", async () => {
    const page = await run(
      "tools",
      `await tab.goto("/board");
      return (await tab.observe()).elements.filter(({ name }) => /Pen|Eraser/.test(name)).map(({ id }) => id).join()`,
    );
    const ids = /Returned: "(.*)"/.exec(page)[1].split(",");
    assert.equal(ids.length, 2, page);
    await run("tools", ids.map((id) => `await tab.id(${id}).click();`).join("\n"));
    await run("tools", `assert.equal(await tab.text("#log"), "pen eraser")`);
    assertHas(await ok("save_spec", { tab: "tools", path: "tools.spec.ts" }), [
      `'div.tool:has-text("Pen")'`,
      `"title/Eraser"`,
    ]);
  });

  await t.step("the spec waits for what the page did between two scripts; a short password is a param", async () => {
    await run(
      "slow",
      `await tab.goto("/"); await tab.fill("label/User", "ada"); await tab.fill("label/Password", "ada")`,
    );
    const answer = Promise.withResolvers();
    app.hold.until = answer.promise;
    await run("slow", `await tab.click("text/Sign in")`);
    answer.resolve();
    await eventually(async () => assert.match(await ok("list_tabs"), /"slow": \S+\/board/), 60_000);
    await run("slow", `assert.match(tab.url(), /board/)`);
    const reply = await ok("save_spec", { tab: "slow", path: "slow.spec.ts" });
    assertHas(reply, [
      `"label/User", "ada"`,
      `params.PASSWORD`,
      `--param PASSWORD=…`,
      `await tab.waitForUrl("/board");`,
    ]);
  });

  await t.step("a spec that fails is kept, and the answer says why", async () => {
    await run("once", `await tab.goto("/board"); assert.equal(await tab.text("a"), "Notes ${app.notes.length + 1}")`);
    app.notes.push("another");
    const reply = await refused("save_spec", { tab: "once", path: "once.spec.ts" });
    assertLike(reply, all(/^Saved once.spec.ts from script 1, but from a clean start it fails/, /at once.spec.ts:1/));
    assert.match(project.read("once.spec.ts"), /^await tab.goto\("\/board"\)/);
  });
});
