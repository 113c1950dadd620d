import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { all, assertExit, assertLike, assertNoStackTrace } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { counter } from "../support/routes.ts";
import { digestOf, responseTo } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";
import { SHOP } from "./shop.ts";

async function assertSays(running, code, ...patterns) {
  const result = await running;
  assertExit(result, code);
  assertLike(result.output, all(...patterns));
  assertNoStackTrace(result.output);
}

Deno.test("verify needs no browser, and names each file that is stale or damaged", async (t) => {
  using project = createProject(SHOP);
  const run = await runSpecs(project, []);
  const verify = () => cli(project, ["verify", project.out], { env: { TABSPEC_BROWSER: "/no/browser" } });
  const withFile = async (path, content, check) => {
    const original = Deno.readFileSync(path);
    if (content === undefined) Deno.removeSync(path);
    else Deno.writeTextFileSync(path, content);
    await check().finally(() => Deno.writeFileSync(path, original));
  };
  const recordFile = `${project.out}/run.json`;
  const record = Deno.readTextFileSync(recordFile);
  const hex = responseTo(run.spec("shop"), "/price.json").body.digest.slice("sha256:".length);
  const faults = {
    "an altered blob": [
      `${project.out}/blobs/${hex}`,
      "other",
      new RegExp(`damaged blobs/${hex}: does not match.*price.json`),
    ],
    "a missing blob": [`${project.out}/blobs/${hex}`, undefined, /is missing/],
    "an altered result": [recordFile, record.replace('"result": "Costs 100"', '"result": "Costs 1"'), /steps digest/],
    "an altered status code": [recordFile, record.replace('"status": 404', '"status": 200'), /network digest/],
    "an altered run status": [recordFile, record.replace('"passed"', '"failed"'), /run's status/],
    "a record that makes no sense": [
      recordFile,
      record.replace('"result": "Costs 100"', '"result": {"$type":"blob"}'),
      /run.json is damaged at specs.1.steps.2.result/,
    ],
    "a cut record": [recordFile, record.slice(0, 500), /run.json is damaged/],
    "no record": [recordFile, undefined, /incomplete/],
  };

  await t.step("a whole run holds", () => assertSays(verify(), 0, /evidence holds/));
  for (const [name, [path, content, pattern]] of Object.entries(faults)) {
    await t.step(name, () => withFile(path, content, () => assertSays(verify(), 1, pattern)));
  }
  await t.step("changed, removed and new inputs", () => {
    project.write({ "user.json": { name: "b" }, "extra.txt": "", "public/optional.js": "" });
    Deno.removeSync(project.path("helper.js"));
    return assertSays(
      verify(),
      1,
      /user.json: has changed/,
      /extra.txt: now exists/,
      /optional.js: now exists/,
      /helper.js: is gone/,
    );
  });
  await t.step(
    "what is not a run is a usage error",
    () => assertSays(cli(project, ["verify", "specs"]), 2, /not a run folder/),
  );
});

Deno.test("verify --rerun uses the recorded params, and finds what the digests alone cannot", async () => {
  await using server = startServer({ "/count": counter() });
  using project = createProject(
    specFiles({ steady: "return params.n", restless: `await tab.goto("/count"); return await tab.text("pre")` }),
  );
  assertExit(await cli(project, ["run", "--grep", "steady", "--param", "n=5", "--seed", "1"]), 0);
  await assertSays(cli(project, ["verify", "--rerun"]), 0, /1 the same, 0 different/);
  assertExit(await cli(project, ["run", "--base-url", server.origin]), 0);
  await assertSays(
    cli(project, ["verify", "--rerun"]),
    1,
    /No change was found, but/,
    /recorded: "1"\s+rerun: +"2"/,
    /1 the same, 1 different/,
  );
});

Deno.test("diff names the inputs, the first step and the responses that differ", async () => {
  using project = createProject(SHOP);
  const runInto = async (out, ...args) => assertExit(await cli(project, ["run", "--out", out, ...args]), 0);
  await runInto("one");
  await assertSays(cli(project, ["diff", "one", "one"]), 0, /2 the same/);
  project.write({ "public/price.json": `{"cents":250,"unit":"each"}`, ...specFiles({ added: "return 1" }) });
  await runInto("two", "--param", "n=1");
  await assertSays(
    cli(project, ["diff", "one", "two"]),
    1,
    /added.spec.ts \(only in second\)/,
    /Input param n: not set → "1"/,
    /Input public\/price.json \(served\) has changed/,
    /Step 2 \(specs\/shop.spec.ts:6\): tab.text\("#price"\)\s+first: +"Costs 100"\s+second: "Costs 250"/,
    /Response GET \{base\}\/price.json: the body differs[^]*- +"cents": 100,\s+\+ +"cents": 250,/,
  );
  assert.equal((await cli(project, ["diff", "one"])).code, 2);
  project.write({ [`two/blobs/${digestOf(SHOP["public/app.js"]).slice("sha256:".length)}`]: "other" });
  await assertSays(cli(project, ["diff", "one", "two"]), 1, /two\/blobs\/\w+ is damaged/);
});
