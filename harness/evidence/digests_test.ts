import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { echo, html, json } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { SHOP } from "./shop.ts";

Deno.test("a run has one digest in any folder, on any port, with any number of workers", async () => {
  using first = createProject(SHOP);
  using second = createProject(SHOP);
  const runs = [await runSpecs(first, ["--workers", "1"]), await runSpecs(second, ["--workers", "2"])];
  assertExit(runs[0], 0);
  assert.equal(runs[0].record.digest, runs[1].record.digest);

  second.write({ "public/price.json": `{"cents":100,"unit":"pair"}` });
  const [before, after] = [runs[0], await runSpecs(second, [])].map((run) => run.spec("shop").digests);
  assert.deepEqual(Object.keys(before).filter((name) => before[name] !== after[name]), ["inputs", "network"]);
});

Deno.test("seed, clock and volatile make a restless site repeatable, on both drivers", async () => {
  const routes = () => ({
    "/": html(`<script>var seen = [Math.random(), Math.random(), new Date().toISOString(), Date.now()]</script>`),
    "/token": (request) => json({ token: `t-${crypto.randomUUID()}`, self: request.url })(),
    "/echo": async (request) => (await echo(request), json(1)()),
  });
  await using first = startServer(routes());
  await using second = startServer(routes());
  using project = createProject({
    "tabspec.json": { volatile: ["t-[0-9a-f-]{36}"] },
    ...specFiles({
      a: `await tab.goto("/");
        await tab.evaluate(() => { const body = new FormData(); body.set("a", "b"); return fetch("/echo", { method: "POST", body }).then((r) => r.text()) });
        return [await tab.evaluate("seen"), await tab.evaluate(() => fetch("/token").then((r) => r.json()))];`,
    }),
  });
  const fixed = (server, seed) => ["--base-url", server.origin, "--seed", seed, "--clock", "2030-01-31T12:00"];
  const runs = [
    await runSpecs(project, fixed(first, "7")),
    await runSpecs(project, fixed(second, "7")),
    await runSpecs(project, fixed(first, "8")),
  ];
  const [[one, two, ...time]] = runs[0].spec("a").value;
  assertPassed(runs[0].spec("a"));
  assert.deepEqual([one === two, time], [false, ["2030-01-31T12:00:00.000Z", 1896091200000]]);
  assert.equal(runs[0].record.digest, runs[1].record.digest);
  assert.notEqual(runs[2].spec("a").value[0][0], one);

  assertExit(await cli(project, ["parity", "--engine", "webkit", ...fixed(first, "7")]), 0);
  assertExit(await cli(project, ["run", "--clock", "2030-02-31"]), 2);
});

Deno.test("the examples have the same steps on headless Chromium and on WebKit", async () => {
  using project = createProject();
  const cwd = fileURLToPath(new URL("../..", import.meta.url));
  const result = await cli(project, ["parity", "--engine", "webkit", "--workers", "3", "--out", project.out], { cwd });
  assertExit(result, 0);
  const [headless, cmux] = ["headless", "cmux"].map((driver) =>
    JSON.parse(Deno.readTextFileSync(`${project.out}/${driver}/run.json`)).specs.map(({ digests }) => digests.steps)
  );
  assert(headless.length >= 10);
  assert.deepEqual(cmux, headless);
});
