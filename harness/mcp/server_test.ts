import assert from "node:assert/strict";
import { ProgressNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { all, assertLike, not } from "../support/expect.ts";
import { assertAllEnded, signalAll, treeOf } from "../support/processes.ts";
import { createProject, link } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { SITE, startMcp } from "./client.ts";
import { exploreAndSave } from "./main_flow.ts";

const TOKEN = "s3cr3t-Value-9f8e7d";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

Deno.test("tabspec mcp on the headless driver", async (t) => {
  using project = createProject({
    ...SITE,
    "lib/a.ts": `export const name = "a"; export default 1;`,
    "lib/b.ts": `export const name = "b";`,
    "specs/config.spec.ts": link("../tabspec.json"),
    "../outside/x.spec.ts": "return 1",
  });
  const flags = ["--secret", "TOKEN", "--max-tabs", "2", "--max-output", "6000"];
  await using mcp = await startMcp(project, flags, { TOKEN });
  const { ok, refused, run } = mcp;

  await t.step("it hands out the guide, and refuses an unknown argument", async () => {
    const guide = Deno.readTextFileSync(new URL("../../docs/reference/agent-instructions.md", import.meta.url));
    const instructions = mcp.client.getInstructions();
    assert(guide.startsWith(instructions) && instructions.includes("run_script"));
    const { resources } = await mcp.client.listResources();
    const pages = new Map();
    for (const { uri } of resources) pages.set(uri, (await mcp.client.readResource({ uri })).contents[0].text);
    assert.equal(pages.get("tabspec://docs/agent-instructions"), guide);
    for (const uri of instructions.match(/tabspec:[\w/-]+/g)) assert.match(pages.get(uri), /^# /);
    const { tools } = await mcp.client.listTools();
    const names = ["run_script", "list_tabs", "close_tab", "save_spec", "run_specs", "verify_run"];
    assert.deepEqual(tools.map(({ name }) => name), names);
    for (const text of [instructions, ...tools.map(({ description }) => description)]) {
      assert(text.length <= 2048, `Clients would cut these ${text.length} characters:\n${text}`);
    }
    const hinted = (hint) => tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
    assert.deepEqual(hinted("title"), names);
    assert.deepEqual(hinted("readOnlyHint"), ["list_tabs", "verify_run"]);
    assert.deepEqual(hinted("openWorldHint"), ["run_script", "save_spec", "run_specs"]);
    assert(guide.includes(tools[0].description) && tools[0].description.includes("ariaSnapshot"));
    assert.match(await refused("run_script", { code: "1", timeout: 5 }), /timeout/);
    assert.match(await refused("run_script", { code: "1", surface: "x" }), /headless driver/);
    assert.match(await refused("verify_run"), /no run to verify/);
  });

  await t.step("an exploration becomes a spec, which runs and verifies", async () => {
    const value = await exploreAndSave(mcp, project);
    assert.match(await ok("verify_run"), /The evidence holds/);
    project.write({ "specs/bad.spec.ts": `await tab.goto("/");\nassert.equal(await tab.title(), "Shop");` });
    const progress = [];
    const paths = ["specs/list.spec.ts", "specs/bad.spec.ts"];
    // The SDK's `onprogress` misses a notification that arrives together with the reply.
    mcp.client.setNotificationHandler(ProgressNotificationSchema, ({ params }) => progress.push(params.progress));
    const ran = await refused("run_specs", { paths }, { onprogress() {} });
    assertLike(ran, all(/^1 passed, 1 failed/, /at specs\/bad.spec.ts:2/, /button "Add"/, not(/\[ref=/)));
    assert(ran.includes(`passed specs/list.spec.ts → ${value}`), ran);
    assert.deepEqual(progress, [1, 2]);
    project.write({ "specs/bad.spec.ts": "return 1" });
    assert.match(await refused("verify_run", { run: /^Run: (.*)/m.exec(ran)[1] }), /stale specs\/bad.spec.ts/);
  });

  await t.step("paths stay in the workspace, and nothing is overwritten unasked", async () => {
    const before = ["tabspec.json", "specs/list.spec.ts"].map(project.read);
    for (
      const [path, pattern, overwrite = true] of [
        ["tabspec.json", /name ends in/],
        ["specs/config.spec.ts", /name ends in/],
        ["../outside/y.spec.ts", /outside the workspace/],
        [".github/y.spec.ts", /dot files/],
        ["specs/list.spec.ts", /the file exists/, false],
      ]
    ) assert.match(await refused("save_spec", { path, overwrite }), pattern);
    assert.deepEqual(["tabspec.json", "specs/list.spec.ts"].map(project.read), before);
    assert.match(await refused("run_specs", { paths: ["../outside"] }), /outside the workspace/);
    assert.match(await refused("run_specs", { grep: "(" }), /grep/);
    assert.match(await refused("verify_run", { run: "../outside" }), /not a run folder in the workspace/);
    assert.match(await refused("save_spec", { path: "a.spec.ts", scripts: [5] }), /not one that passed/);
  });

  await t.step("text and images come in order, within limits and without secrets", async () => {
    const { content } = await mcp.call("run_script", {
      code: `console.log("one"); display("two"); await tab.screenshot(); display(secret("TOKEN")); return 3;`,
    });
    assert.deepEqual(content.map(({ type }) => type), ["text", "image", "text", "text", "text"]);
    assertLike(content.map(({ text }) => text), [
      /^one\ntwo\n/,
      undefined,
      "__redacted.TOKEN__",
      "Returned: 3",
      /passed/,
    ]);

    const flood = await mcp.call("run_script", {
      code: `for (let i = 0; i < 20; i++) {
        display("x".repeat(5000));
        display({ type: "image", data: "${PIXEL}", mimeType: "image/png" });
      }
      throw new Error("the real cause");`,
    });
    assert(flood.content.reduce((sum, { text = "" }) => sum + text.length, 0) <= 6000);
    assert.equal(flood.content.filter(({ type }) => type === "image").length, 8);
    assertLike(flood.text, all(/\[… \d+ characters cut/, /12 images cut/, /the real cause/, /Observation/));

    await run("main", `await tab.goto("/?key=" + secret("TOKEN"))`);
    assert.match(await ok("list_tabs"), /"main": http.*key=__redacted.TOKEN__; 12 scripts/);
  });

  await t.step("a cancelled script stops, and the tab goes on", async () => {
    const cancel = new AbortController();
    await using server = startServer({ "/begun": () => (cancel.abort(), new Response("")) });
    const code = `await tab.evaluate((url) => void fetch(url, { mode: "no-cors" }), "${server.origin}/begun");
      await wait(1e6);`;
    await assert.rejects(mcp.call("run_script", { code, timeoutMs: 2e6 }, { signal: cancel.signal }));
    assert.match(await run("main", "return await tab.title()"), /Returned: "List"/);
  });

  await t.step("scripts of any shape join", async () => {
    for (
      const code of [
        'import one, { name } from "./lib/a.ts"\nimport { expect } from "tabspec"\nconst log = [name + one]\nlet n = 1\nfunction f() { return "f" + n }\nreturn log',
        '```ts\nimport { name } from "./lib/b.ts";\nlog.push(name, f());\nconst { n = 5 } = {};\nreturn { n: log.push({ n }.n) };\n```',
        'import { name } from "./lib/a.ts";\nconst kept = name;\nfunction f() { return kept; }\nif (log.length) return log.push("early");\nlog.push("never");',
        'export default async ({ tab }) => { log.push(f(), (await import("./lib/b.ts")).name, tab.url()); }',
        `const page = "${TOKEN}";\nlog.push(page.length);`,
        "expect(typeof page).toBe('object');\nreturn log.join(' ');",
      ]
    ) await run("shapes", code);
    const saved = await ok("save_spec", { tab: "shapes", path: "specs/deep/shapes.spec.ts" });
    assertLike(saved, not(/Note:/));
    assertLike(
      project.read("specs/deep/shapes.spec.ts"),
      all(
        /^import one, { name } from "..\/..\/lib\/a.ts";\nimport { name as name2 } from/,
        /page2 = secret\("TOKEN"\)/,
      ),
    );
    assert.match(await ok("run_specs", { paths: ["specs/deep"] }), /"a1 b f1 5 early a b about:blank 19"/);
  });

  await t.step("the number of tabs has a limit", async () => {
    assert.match(await refused("run_script", { tab: "third", code: "1" }), /limit is 2 tabs/);
    await ok("close_tab", { tab: "shapes" });
    assert.match(await refused("close_tab", { tab: "nope" }), /no tab named "nope"/);
  });

  await t.step("what would not hold from a clean start is reported", async () => {
    const save = (scripts) =>
      refused("save_spec", { tab: "third", path: "specs/third.spec.ts", overwrite: true, scripts });
    await refused("run_script", { tab: "third", code: `await tab.goto("/"); throw new Error("oops")` });
    await run("third", `assert.equal(await tab.title(), "List")`);
    assertLike(await save([2]), all(/from a clean start it fails/, /done by script 1, which it leaves out/));
    await run("third", `return await tab.title()`);
    assert.match(await save([3]), /never opens a page/);

    // This stands for any script whose refs are right only with the numbering of the tab that it ran on.
    await run(
      "third",
      `await tab.goto("/"); const { elements } = await tab.observe();
      const [first] = elements.map(({ id }) => id);
      for (const skipped of [0, 1]) await tab.id(first + skipped + (first > 2 ? 0 : 2)).focus();`,
    );
    assert.match(await save([4]), /could not be replaced by a selector, led to another element \(role\/checkbox/);
  });

  await t.step("a signal ends everything, with a script under way", async () => {
    const running = mcp.call("run_script", { code: "await wait(1e6)", timeoutMs: 2e6 }).catch(() => "closed");
    assert.match(await ok("list_tabs"), /running a script/);
    const [server, ...started] = treeOf(mcp.pid);
    signalAll([server], "SIGTERM");
    assert.equal(await running, "closed");
    await assertAllEnded(project, started);
    assert.deepEqual(project.profiles(), []);
  });
});
