import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertPassed } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { examplesIn } from "./pages.ts";
import { FILES, routes, SECRETS } from "./site.ts";

/** Their examples are programs and not specs, and the tests of their topics run them. */
const ELSEWHERE = ["docs/reference/library.md"];

/** Gives a fragment what its page takes for granted. */
function asSpec(code) {
  if (/^import /m.test(code)) return code;
  if (/^test[.(]/m.test(code)) return `import { expect, test } from "tabspec";\n${code}`;
  return /\.goto\(/.test(code) ? code : `await tab.goto("/orders/7");\n${code}`;
}

Deno.test("every spec in the docs passes", async (t) => {
  const examples = examplesIn("ts").filter(({ page }) => !ELSEWHERE.includes(page));
  const fileOf = (example) => `specs/${examples.indexOf(example)}.spec.ts`;
  await using server = startServer(routes());
  using project = createProject({
    ...FILES,
    ...Object.fromEntries(examples.map((example) => [fileOf(example), asSpec(example.code)])),
    "tabspec.json": { baseUrl: server.origin, secrets: Object.keys(SECRETS), actionTimeout: 20_000 },
  });
  const run = await runSpecs(project, ["--update-snapshots"], { env: SECRETS });
  for (const example of examples) {
    await t.step(example.place, () => {
      const specs = run.record.specs.filter(({ id }) => id.startsWith(fileOf(example)));
      assert.notEqual(specs.length, 0);
      for (const spec of specs) assertPassed(spec);
    });
  }
  assertExit(run, 0);
});

Deno.test("every tabspec.json in the docs is accepted", async () => {
  const configs = examplesIn("json").filter(({ code }) =>
    /^\{\s+"(webServer|permissions|\$schema|site|baseUrl)"/.test(code)
  );
  assert.notEqual(configs.length, 0);
  for (const { code } of configs) {
    using project = createProject({ ...FILES, "tabspec.json": code, "specs/a.spec.ts": "" });
    assertExit(await cli(project, ["run", "--list"]), 0);
  }
});
