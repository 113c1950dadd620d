import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { all, assertExit, assertLike, assertNoStackTrace, not } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

Deno.test("doctor reports each part with its fix, and fails only for what is needed", async (t) => {
  using project = createProject();
  const browser = (await cli(project, ["install"])).stdout.trim();
  await using host = await startCmuxHost(project.tmp, { args: ["--password", "open sesame"] });
  // Never the user's own cmux, nor their password.
  const apart = {
    HOME: project.tmp,
    CMUX_SOCKET_PATH: project.path("absent.sock"),
    CMUX_SOCKET: "",
    CMUX_SOCKET_PASSWORD: "",
  };
  const doctor = async (args, env, code, ...patterns) => {
    const result = await cli(project, ["doctor", ...args], { env: { ...apart, TABSPEC_BROWSER: browser, ...env } });
    assertExit(result, code);
    assertLike(result.stdout, all(...patterns), "stdout");
    assertNoStackTrace(result.output);
    assert.deepEqual(project.profiles(), []);
  };
  const noBrowser = { TABSPEC_BROWSER: project.path("absent") };

  await t.step("a browser that works is enough", () =>
    doctor(
      [],
      {},
      0,
      /^ok +runtime tabspec .*Deno \d.*esbuild \d.*sharp \d/,
      /^ok +config .*tabspec.json$/m,
      /^ok +browser .*Chrome\/\d.* opened a tab/m,
      /^note cmux .*absent.sock.*\n +Next: Start cmux/m,
    ));

  await t.step("so is cmux, when it is the driver", () =>
    doctor(
      ["--driver", "cmux", ...host.args],
      { ...noBrowser, CMUX_SOCKET_PASSWORD: "open sesame" },
      0,
      /^note browser .*\n +Next: .*tabspec install/m,
      /^ok +cmux .*access mode password.* opened a tab/m,
      not(/sesame/),
    ));

  await t.step("a browser that cannot have its sandbox, and a cmux that turns us away", async () => {
    project.write({ "chrome": "#!/bin/sh\necho 'No usable sandbox!' >&2\nexit 1\n" });
    Deno.chmodSync(project.path("chrome"), 0o755);
    await doctor(
      ["--browser", "./chrome", ...host.args],
      {},
      3,
      /^fail browser [^]*Next: .*--no-browser-sandbox/m,
      /^fail cmux .*password\n +Next: Set CMUX_SOCKET_PASSWORD/m,
    );
  });

  await t.step("a wrong config does not hide the rest", async () => {
    project.write({ "tabspec.json": { timout: 1 } });
    await doctor([], noBrowser, 2, /^fail config .*timout.*\n +Next: Did you mean "timeout"/m, /^fail browser/m);
  });
});
