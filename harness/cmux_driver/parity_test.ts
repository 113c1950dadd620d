import assert from "node:assert/strict";
import { presentBrowser } from "../../src/install/find_browser.ts";
import { thisMachine } from "../../src/install/machine.ts";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { assertAllEnded } from "../support/processes.ts";
import { createProject, specFiles } from "../support/project.ts";
import { readRunFolder } from "../support/run_folder.ts";
import { cmuxEnv } from "./manners.ts";
import { startOwnHost } from "./stage.ts";

const FILES = {
  "site/index.html": `<input><button onclick="this.textContent = event.isTrusted ? 'real' : 'synthetic'">Go</button>`,
  ...specFiles({
    same: `await tab.goto("/index.html"); await tab.fill("input", "Ada");
      await tab.screenshot(); return [tab.url(), await tab.value("input"), await tab.observe()];`,
    differs: `await tab.goto("/index.html");\nawait tab.click("button");\nawait tab.text("button");
      await tab.html("button");`,
    fails: `assert.fail("Broken anyway");`,
  }),
};

function parity(project, args, socket = `${project.tmp}/none.sock`) {
  // The command gets another home, where no browser is installed.
  const browser = Deno.env.get("TABSPEC_BROWSER") || presentBrowser(false, thisMachine()).path;
  const env = cmuxEnv(project, socket, { TABSPEC_BROWSER: browser });
  return cli(project, ["parity", "--site", "site", "--out", project.out, ...args], { env });
}

Deno.test("parity starts a host, says so, and exits with 0 when the drivers agree", async () => {
  using project = createProject(FILES);
  const result = await parity(project, ["specs/same.spec.ts", "--engine", "chromium"]);
  assertExit(result, 0);
  assert.match(result.stderr, /Starting a cmux host \(chromium, latest\)/);
  assert.match(result.stdout, /1 the same, 0 different/);
  for (const driver of ["headless", "cmux"]) {
    assert.equal(readRunFolder(`${project.out}/${driver}`).record.driver, driver);
  }
  await assertAllEnded(project, []);
  assert.deepEqual(project.profiles(), []);
});

Deno.test("parity uses a running cmux, and shows the first step that differs", async () => {
  await using host = await startOwnHost({ dialect: "0.64" });
  using project = createProject(FILES);
  const result = await parity(project, ["--grep", "differs|fails"], host.socket);
  assertExit(result, 1);
  assert.doesNotMatch(result.stderr, /cmux host/);
  assert.match(
    result.stdout,
    /Step 2 \(specs\/differs.spec.ts:3\): tab.text\("button"\)\s+headless: "real"\s+cmux: +"synthetic"/,
  );
  assert.match(result.stdout, /not isolated/);
  assert.doesNotMatch(result.stdout, /html\(/);
  assert.match(result.stdout, /fails alike on both\)\s+.*Broken anyway/);
  assert.match(result.stdout, /0 the same, 1 different, 1 failing on both/);
});

Deno.test("parity starts no host in place of a socket that was named", async () => {
  using project = createProject(FILES);
  const missing = await parity(project, []);
  assertExit(missing, 3);
  assert.match(missing.stderr, /none\.sock: nothing listens/);
  const both = await parity(project, ["--engine", "chromium", "--cmux-socket", `${project.tmp}/none.sock`]);
  assertExit(both, 2);
  assert.match(both.stderr, /Cannot use --engine or --dialect with --cmux-socket/);
});
