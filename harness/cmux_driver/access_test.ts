import assert from "node:assert/strict";
import { assertExit, assertNoStackTrace } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { failure, startProxy, success } from "./proxy.ts";
import { startOn, startOwnHost } from "./stage.ts";

const PASSWORD = "sésame ouvre";
const DENIAL = "ERROR: Access denied - only processes started inside cmux can connect";

Deno.test("getting into cmux", async (t) => {
  await using host = await startOwnHost({ args: ["--password", PASSWORD] });
  using project = createProject(specFiles({ a: "return await tab.evaluate('1 + 1');" }));
  const login = { CMUX_SOCKET_PASSWORD: PASSWORD };
  const assertRefused = async (cmux, env, advice) => {
    const result = await startOn(cmux, project, [], env).done;
    assertExit(result, 3);
    assert.match(result.stderr, advice);
    assertNoStackTrace(result.output);
    return result;
  };

  await t.step("no app", async () => {
    await assertRefused({ socket: `${project.tmp}/none.sock` }, {}, /nothing listens[^]*Start cmux/);
  });

  await t.step("a missing or wrong password", async () => {
    await assertRefused(host, {}, /asks for a password[^]*CMUX_SOCKET_PASSWORD/);
    const { output } = await assertRefused(host, { CMUX_SOCKET_PASSWORD: "hunter2" }, /refused the password/);
    assert.doesNotMatch(output, /hunter2/);
  });

  await t.step("a denial, until the capability and the password are given", async () => {
    await using proxy = startProxy(host, {
      intercept: ({ line }, forward) => line.startsWith("_cmux_capability_v1 token {") ? forward() : DENIAL,
    });
    await assertRefused(proxy, login, /access denied[^]*socketControlMode/);
    assertExit(await startOn(proxy, project, [], { ...login, CMUX_SOCKET_CAPABILITY: "token" }).done, 0);
  });

  const switchedOff = {
    "as an error": (request) => failure(request, "browser_disabled"),
    "as a success": (request) => success(request, { surface_id: null, browser_disabled: true }),
  };
  for (const [name, answer] of Object.entries(switchedOff)) {
    await t.step(`a switched-off browser, reported ${name}`, async () => {
      await using proxy = startProxy(host, {
        intercept: (request, forward) => request.method === "browser.open_split" ? answer(request) : forward(),
      });
      await assertRefused(proxy, login, /switched off[^]*Settings > Browser/);
      // A URL would have opened in the system's browser.
      assert.deepEqual(proxy.sent("browser.open_split").map(({ params }) => params.url), [undefined]);
    });
  }

  await t.step("flags of the headless driver are refused", async () => {
    for (const flag of [["--headed"], ["--browser", "chromium"], ["--no-browser-sandbox"]]) {
      const result = await startOn(host, project, flag).done;
      assertExit(result, 2);
      assert.match(result.stderr, new RegExp(`Cannot use ${flag[0]} with the cmux driver`));
    }
  });
});
