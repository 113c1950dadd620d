import assert from "node:assert/strict";
import { findBrowser } from "../../src/install/find_browser.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { all, assertExit, assertLike, assertNoStackTrace, not } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

/** As Chromium on Ubuntu 24.04: it tells its version, and aborts when it is to start. */
const NO_SANDBOX = `#!/bin/sh
case "$1" in --version) echo Chromium 1.2.3; exit ;; esac
echo "$*" >> "$0.starts"
echo "[7:7:0101/000000.0:FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox! If you are running on Ubuntu 23.10+" >&2
for frame in 0 1 2 3 4 5; do echo "#$frame 0x5555 <unknown>" >&2; done
kill -ABRT $$
`;

Deno.test("a browser that does not start is passed over, unless it was named", async (t) => {
  using project = createProject({ "specs/a.spec.ts": "return await tab.evaluate('1 + 1');" });
  const [first, second] = ["chromium-headless-shell", "chrome-headless-shell"].map((name) =>
    project.path(`../bin/${name}`)
  );
  const real = (await findBrowser({ headed: false })).path;
  const install = (path, text) => Deno.writeTextFileSync(path, text, { mode: 0o755 });
  Deno.mkdirSync(project.path("../bin"));
  install(first, NO_SANDBOX);
  install(second, `#!/bin/sh\necho "$*" >> "$0.starts"\nexec "${real}" "$@"\n`);
  // No download of the user's comes before these two.
  const env = {
    PATH: `${project.path("../bin")}:${Deno.env.get("PATH")}`,
    XDG_CACHE_HOME: project.tmp,
    TABSPEC_BROWSER: "",
    CMUX_SOCKET_PATH: project.path("absent.sock"),
    CMUX_SOCKET: "",
  };
  const startsOf = (path) => Deno.readTextFileSync(`${path}.starts`).trim().split("\n");
  const passedOver =
    /^Cannot start the browser \S+chromium-headless-shell: .*\(No usable sandbox!.*\)\. Using \S+chrome-headless-shell instead$/m;

  await t.step("a run says which and why, and keeps the sandbox", async () => {
    const run = await runSpecs(project, ["--cache"], { env });
    assertExit(run, 0);
    assertLike(run.stderr, passedOver);
    assert.deepEqual(
      [first, second].map((path) => startsOf(path).map((args) => args.includes("--no-sandbox"))),
      Array(2).fill([Deno.uid() === 0]),
    );
  });

  await t.step("the cache remembers the version under the browser that started", async () => {
    assertLike((await runSpecs(project, ["--cache"], { env })).output, /1 cached/);
    assert.equal(startsOf(second).length, 2, "The first choice says nothing of the second's version");
    Deno.renameSync(first, `${first}.away`);
    assertLike((await runSpecs(project, ["--cache"], { env })).output, all(/1 cached/, not(/instead/)));
    assert.equal(startsOf(second).length, 2);
    Deno.renameSync(`${first}.away`, first);
  });

  await t.step("install and doctor name the one that starts", async () => {
    const installed = await cli(project, ["install"], { env });
    assert.equal(installed.stdout.trim(), second);
    assertLike(installed.stderr, passedOver);
    assertLike((await cli(project, ["doctor"], { env })).stdout, /^ok +browser .*chrome-headless-shell opened a tab/m);
  });

  await t.step("one that was named fails the run", async () => {
    const before = startsOf(second).length;
    for (const [args, named] of [[["--browser", first], {}], [[], { TABSPEC_BROWSER: first }]]) {
      const result = await cli(project, ["run", ...args], { env: { ...env, ...named } });
      assertExit(result, 3);
      assertLike(result.output, all(/No usable sandbox/, /--no-browser-sandbox/, not(/instead/)));
      assertNoStackTrace(result.output);
    }
    assert.equal(startsOf(second).length, before);
  });
});
