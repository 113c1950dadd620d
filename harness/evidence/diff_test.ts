import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { all, assertExit, assertLike } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

Deno.test("diff leads with verdicts, and tells apart what has the same digest", async () => {
  let [total, failures] = ["4 EUR", 0];
  await using server = startServer({
    "/total": () => html(`<p>${total}`)(),
    "/shaky": () => html(`<p>${failures-- > 0 ? "Down" : "Up"}`)(),
  });
  const expects = (path, text) =>
    `await tab.goto("${path}"); await expect(page.locator("p")).toHaveText("${text}", { timeout: 200 })`;
  using project = createProject({
    "tabspec.json": { baseUrl: server.origin, retries: 1, volatile: [{ url: "/total", counts: "never" }] },
    ...specFiles({
      bothFail: expects("/total", "3 EUR"),
      shaky: expects("/shaky", "Up"),
      turns: expects("/total", "4 EUR"),
    }),
  });
  await cli(project, ["run", "--out", "one"]);
  [total, failures] = ["5 EUR", 1];
  await cli(project, ["run", "--out", "two"]);
  const result = await cli(project, ["diff", "one", "two"]);
  assertExit(result, 1);
  assert.deepEqual(result.stdout.match(/(?<=✗ specs\/)\w+/g), ["shaky", "turns", "bothFail"]);
  assertLike(
    result.stdout,
    all(
      /shaky.spec.ts \(passed → flaky/,
      /turns.spec.ts \(passed → failed/,
      /bothFail[^]*Expected: "3 EUR"\s+Received: "4 EUR"[^]*Received: "5 EUR"/,
    ),
  );
});
