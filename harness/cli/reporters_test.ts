// deno-lint-ignore-file no-control-regex -- these tests are about control characters
import assert from "node:assert/strict";
import { cli, runSpecs, startCli } from "../support/cli.ts";
import { all, assertExit, assertLike, eventually, not } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const MIXED = specFiles({ good: "display('shown'); return 'answer'", bad: "\nassert(false, 'went wrong')" });

/** Runs a command line on a pseudo-terminal. */
function onTerminal(argv) {
  const quoted = argv.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
  const command = `stty cols 100 rows 30; exec ${quoted}`;
  return Deno.build.os === "linux"
    ? ["script", "--quiet", "--return", "--flush", "--command", command, "/dev/null"]
    : ["script", "-q", "/dev/null", "sh", "-c", command];
}
const TERMINAL = { wrap: onTerminal, env: { TERM: "xterm", SHELL: "/bin/sh" } };

Deno.test("list is plain in a pipe, with each spec, the failure and the totals", async () => {
  using project = createProject(MIXED);
  const run = await runSpecs(project);
  assertExit(run, 1);
  assertLike(
    run.stdout,
    all(/good\.spec\.ts/, /bad\.spec\.ts:2/, /went wrong/, /assert\(false/, /1 passed/, /1 failed/),
  );
  assert.doesNotMatch(run.output, /[\x1b\r]/);
});

Deno.test("list shows a running spec on a terminal before it ends", async () => {
  const page = gate();
  await using server = startServer({ "/": page.hold });
  using project = createProject(specFiles({ held: `await tab.goto("/")` }));
  await using live = startCli(project, ["run", "--base-url", server.origin], TERMINAL);
  await live.reach(page.reached);
  await eventually(() => assert.match(live.seen.stdout, /held\.spec\.ts/));
  page.open();
  const result = await live.done;
  assertExit(result, 0);
  assertLike(result.stdout, all(/\x1b\[\d*[AFJK]/, /1 passed/));
  assert(result.stdout.lastIndexOf("\x1b[?25l") <= result.stdout.lastIndexOf("\x1b[?25h"), "The cursor stays hidden");
});

Deno.test("a terminal gets colour, unless NO_COLOR is set", async () => {
  using project = createProject(specFiles({ plain: "return 1" }));
  const show = (env) => cli(project, ["run"], { ...TERMINAL, env: { ...TERMINAL.env, ...env } });
  const [coloured, plain] = await Promise.all([show({}), show({ NO_COLOR: "1" })]);
  assert.match(coloured.stdout, /\x1b\[32m/);
  assertLike(plain.stdout, all(/1 passed/, not(/\x1b\[[\d;]*m/)));
});

Deno.test("json prints run.json and nothing else", async () => {
  using project = createProject({ ...MIXED, ...specFiles({ noisy: "console.log('noise')" }) });
  const run = await runSpecs(project, ["--reporter", "json"]);
  assertExit(run, 1);
  assert.deepEqual(JSON.parse(run.stdout), run.record);
});

Deno.test("reporters go to files, by flag or by config", async () => {
  using project = createProject({ ...MIXED, "tabspec.json": { reporters: ["json=reports/config.json"] } });
  const byConfig = await runSpecs(project);
  assert.deepEqual([JSON.parse(project.read("reports/config.json")), byConfig.stdout], [byConfig.record, ""]);
  const byFlag = await runSpecs(project, ["--reporter", "list=reports/list.txt", "--reporter", "json"]);
  assert.deepEqual(JSON.parse(byFlag.stdout), byFlag.record);
  assertLike(project.read("reports/list.txt"), all(/went wrong/, /1 passed/, not(/\x1b/)));
});

Deno.test("a reader that closes the pipe early causes no crash", async () => {
  using project = createProject(MIXED);
  const result = await cli(project, ["run", "--out", project.out], {
    wrap: (argv) => ["sh", "-c", `"$@" | true`, "sh", ...argv],
  });
  assert.doesNotMatch(result.stderr, /Uncaught|Broken ?pipe|EPIPE/i);
  assert.equal(JSON.parse(project.read("../out/run.json")).specs.length, 2);
});

for (const [where, options] of [["in a pipe", {}], ["on a terminal", TERMINAL]]) {
  Deno.test(`text from specs and pages brings no terminal escapes ${where}`, async () => {
    // Sets the title, blinks, clears by an 8-bit code, rings and erases: the reporter does none of these itself.
    const escapes = "\x1b]0;title\x07\x1b[5m\x9b2J\b";
    const literal = JSON.stringify(`before${escapes}after`);
    using project = createProject(specFiles({
      [`name${escapes}`]: `display(${literal}); console.log(${literal}); return ${literal};`,
      thrown: `throw new Error(${literal}); // ${escapes}`,
      page: `await tab.goto("about:blank");
        await tab.evaluate((text) => {
          document.title = document.body.appendChild(document.createElement("button")).textContent = text;
          console.error(text);
        }, ${literal});
        await tab.click("text/before absent", { timeout: 300 });`,
    }));
    const result = await cli(project, ["run"], options);
    assertExit(result, 1);
    assertLike(result.output, all(/before.*after/, not(/\x1b\]|\x1b\[5m|[\x07\x08\x9b]/)));
  });
}
