import assert from "node:assert/strict";
import { ask } from "../cmux_driver/proxy.ts";
import { refOf, SITE } from "../mcp/client.ts";
import { cli, startCli } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { all, assertExit, assertLike, not } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { freePort, startServer } from "../support/server.ts";
import { createShell } from "./shell.ts";

const TOKEN = "s3cr3t-Value-9f8e7d";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

Deno.test("tabspec exec and tabs", async (t) => {
  await using shell = createShell(SITE);
  const { project, exec, tabs, expecting } = shell;

  await t.step("the page and names stay, and the work is saved from any folder", async () => {
    const snapshot = await exec(`const item = "milk"; await tab.goto("/"); return await tab.ariaSnapshot()`);
    const stdin = `await tab.fill("${refOf(snapshot, "Item")}", item); await tab.click("aria/Add");
      await expect(page.locator("output")).toHaveText("1 items");`;
    const cwd = project.path("site");
    assert.match(await expecting(0, ["exec", "-"], { stdin, cwd }), /^Script 2 passed on tab "main"/m);
    assert.match(await tabs(), /^"main": http.*2 scripts \(passed: 1, 2\)/);
    const save = ["tabs", "save", "main", "../specs/list.spec.ts"];
    assert.match(await expecting(0, save, { cwd }), /Saved specs\/list.spec.ts/);
    assert.match(project.read("specs/list.spec.ts"), /"1 items"/);
    assertLike(await expecting(2, save, { cwd }), all(/--overwrite/, not(/overwrite: true/)));
    assert.match(await tabs("save", "main", "module.spec.ts", "--as", "module", "--no-verify"), /has not been run/);
    assert.match(project.read("module.spec.ts"), /^test\(/m);
  });

  await t.step("a failure exits with 1, text stays text, and advice is in the shell's words", async () => {
    const failed = await expecting(1, [
      "exec",
      "--timeout",
      "300",
      `console.log("a\\x1b[2Jb"); await new Promise(() => setInterval(() => {}, 50))`,
    ]);
    assertLike(failed, all(/a\\x1b\[2Jb/, /button "Add"/, /raise --timeout/));
    assert.match(await exec("--param", "n=x", "return params.n + item"), /Returned: "xmilk"/);
    assert.match(await expecting(2, ["exec", "--tab", "b", "--max-tabs", "1", "1"]), /with tabspec tabs close/);
    await exec("--max-tabs", "8", "1");
  });

  await t.step("pictures are files", async () => {
    const shown = await exec(
      `await tab.screenshot(); display({ type: "image", mimeType: "image/png", data: "${PIXEL}" })`,
    );
    const paths = shown.match(/(?<=: )\/.*\.png$/gm);
    assert.equal(paths.length, 2, shown);
    assert.equal(new TextDecoder().decode(Deno.readFileSync(paths[0]).subarray(1, 4)), "PNG");
    assert.equal(Deno.readFileSync(paths[1]).toBase64(), PIXEL);
  });

  await t.step("Ctrl+C cancels the script, and the tab goes on", async () => {
    const begun = Promise.withResolvers();
    await using server = startServer({ "/begun": () => (begun.resolve(), new Response("")) });
    const code = `await tab.evaluate((url) => void fetch(url, { mode: "no-cors" }), "${server.origin}/begun");
      await wait(1e6);`;
    await using running = startCli(project, ["exec", "--timeout", "2000000", code]);
    await running.reach(begun.promise);
    running.signal("SIGINT");
    assertExit(await running.done, 130);
    assert.match(await exec("return item"), /Returned: "milk"/);
  });

  await t.step("settings that the tab lacks are refused by name", async () => {
    await exec("--site", "site", "--driver", "headless", "1");
    assert.match(await expecting(2, ["exec", "--seed", "1", "1"]), /"main": it was opened without this --seed/);
    assert.match(
      await expecting(2, ["exec", "--secret", "TOKEN", "1"], { env: { TOKEN } }),
      /without the secret TOKEN/,
    );
    project.write({ "tabspec.json": { ...SITE["tabspec.json"], seed: 1 } });
    assert.match(await expecting(2, ["exec", "1"]), /"seed" in tabspec.json has changed/);
    project.write({ "tabspec.json": SITE["tabspec.json"] });
  });

  await t.step("a secret comes from the caller, stays with its tab and is never shown", async () => {
    const onTab = (name, ...args) => ["exec", "--tab", name, ...args];
    assert.match(
      await expecting(2, onTab("s", "--secret", "TOKEN", "1")),
      /TOKEN: that environment variable is not set/,
    );
    await expecting(0, onTab("s", "--secret", "TOKEN", "1"), { env: { TOKEN } });
    const shown = await expecting(0, onTab("s", `return [secret("TOKEN"), secret("TOKEN").length]`));
    assertLike(shown, all(/redacted.TOKEN/, new RegExp(`, ${TOKEN.length} `), not(new RegExp(TOKEN))));
    const other = { env: { TOKEN: "another-value" } };
    assert.match(await expecting(2, onTab("s", "1"), other), /another value of the environment variable TOKEN/);
    assert.match(await expecting(2, onTab("t", "--secret", "TOKEN", "1"), other), /TOKEN: an open tab has another/);
    await expecting(1, ["exec", `return secret("TOKEN")`]);
    await tabs("close", "s");
    assert.match(await expecting(0, onTab("s", "--secret", "TOKEN", `return secret("TOKEN").length`), other), /: 13/);
  });

  await t.step("a tab on cmux lives beside the others", async () => {
    await using host = await startCmuxHost(project.tmp);
    await exec(
      "--tab",
      "pane",
      "--driver",
      "cmux",
      ...host.args,
      `await tab.goto("/"); const title = await tab.title()`,
    );
    assert.match(await exec("--tab", "pane", "return title"), /Returned: "List"/);
    assert.match(await expecting(2, ["exec", "--tab", "pane", "--driver", "headless", "1"]), /another --driver/);
    await tabs("close", "pane");

    const url = "data:text/html,<title>Mine</title>";
    const { surface_id: surface } = await ask(host.socket, "browser.open_split", { url });
    const attached = ["--tab", "mine", "--driver", "cmux", ...host.args, "--surface", surface];
    await exec(...attached, `await expect(page).toHaveTitle("Mine")`);
    assert.match(await tabs("close", "mine"), /Its surface stays open/);
  });

  await t.step("a closed tab's run folder verifies", async () => {
    await tabs("close", "main");
    const runs = [...Deno.readDirSync(project.path(".tabspec/runs"))].map(({ name }) => `.tabspec/runs/${name}`);
    await expecting(0, ["verify", runs.find((run) => project.has(`${run}/pictures`))]);
    assert.match(await expecting(2, ["tabs", "close", "nope"]), /no tab named "nope"/);
  });
});

Deno.test("tabs with different settings share the config's web server, which stops with the last", async () => {
  const port = freePort();
  await using shell = createShell({
    "tabspec.json": { timeout: 120_000, webServer: { command: "exec node server.mjs", port } },
    "server.mjs": `import { createServer } from "node:http";
      createServer((_, response) => response.end(String(process.pid))).listen(${port});`,
  });
  const code = `await tab.goto("/"); return await tab.text("body")`;
  const returned = async (...args) => /Returned: "(\d+)"/.exec(await shell.exec(...args, code))[1];
  const first = await returned();
  assert.equal(await returned("--tab", "b", "--seed", "1"), first);
  await shell.tabs("close", "main");
  assert.equal(await returned("--tab", "b"), first);
  await shell.tabs("close", "b");
  await assert.rejects(fetch(`http://127.0.0.1:${port}`));
});

Deno.test("wrong usage is explained, and starts no process", async () => {
  using project = createProject();
  for (
    const [args, pattern] of [
      [["exec"], /No script given/],
      [["exec", "return", "1"], /one argument in quotes/],
      [["exec", "a.spec.ts"], /exec - < a.spec.ts/],
      [["exec", "--tab=", "1"], /Invalid value "" for --tab/],
      [["tabs", "lsit"], /Did you mean: tabspec tabs list/],
      [["tabs", "close"], /--all/],
      [["tabs", "list", "--overwrite"], /Cannot use --overwrite with tabs list/],
      [["tabs", "save", "main", "a.spec.ts", "--as", "test"], /script or module/],
    ]
  ) {
    const result = await cli(project, args);
    assertExit(result, 2);
    assert.match(result.stderr, pattern);
  }
  assert.deepEqual([...Deno.readDirSync(`${project.tmp}/tabspec_tabs_${Deno.uid()}`)], []);
});
