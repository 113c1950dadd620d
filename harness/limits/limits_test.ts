import assert from "node:assert/strict";
import { LIMITS } from "../../src/base/limits.ts";
import { batch } from "../support/batch.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed, assertPassed, having } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

const PATIENT = ["--timeout", "240000", "--action-timeout", "240000"];
const nested = (levels) => "[".repeat(levels) + "]".repeat(levels);
const hasNote = (pattern) => ({ notes }) => assert.match(notes.join("\n"), pattern);
const HUGE = `"x".repeat(${LIMITS.messageBytes + 1})`;

/** A file of zeros that takes no room and no time. */
function hollowFile(project, name, size) {
  project.write({ [name]: "" });
  Deno.truncateSync(project.path(name), size);
}

Deno.test("past a limit comes a refusal or a marked cut", async (t) => {
  const specs = batch({
    "an import": { spec: 'import "../huge.js"; return 1;', fails: /huge\.js is over the limit of 16 MiB/ },
    "a file that is read": { spec: 'await read("huge.bin");', fails: /over the limit of 64 MiB/ },
    "a returned value": { spec: `return ${HUGE};`, fails: /Cannot return.*over the limit of 96 MiB/ },
    "arguments": { spec: `await tab.evaluate(() => {}, ${HUGE});`, fails: /over the limit of 96 MiB/ },
    "a result": { spec: `await tab.evaluate(() => ${HUGE});`, fails: /result is over the limit of 96 MiB/ },
    "a deep value": { spec: 'return JSON.parse(await read("deep.json"));', fails: /Cannot return.*over 500 levels/ },
    "deep JSON": { spec: 'await read.json("deep.json");', fails: /deep\.json.*over 500 levels/ },
    "the deepest value there is, which is stored without indentation": {
      spec: `let value = 1; for (let i = 0; i < ${LIMITS.valueDepth}; i++) value = { $type: value }; return value;`,
      value: having({ $type: "object" }),
      check: () => assert(Deno.statSync(`${project.out}/run.json`).size < 1e6),
    },
    "a flood on standard output": {
      spec:
        `for (let i = 0; i < 200; i++) Deno.stdout.writeSync(new TextEncoder().encode("a\\n".repeat(100))); return 1;`,
      value: 1,
      check: hasNote(/^Output was cut: only the first 10000 displays are kept$/),
    },
    "a long line on the page's console": {
      spec: `await tab.evaluate(() => console.log("x".repeat(${2 * LIMITS.lineChars}))); return 1;`,
      value: 1,
      check: ({ console }) => assert.match(console[0].text, /^x{1,16384}…/),
    },
  });
  using project = createProject({ ...specs.files, "deep.json": nested(50_000) });
  hollowFile(project, "huge.js", LIMITS.scriptBytes + 1);
  hollowFile(project, "huge.bin", LIMITS.fileBytes + 1);
  hollowFile(project, "specs/huge.spec.ts", LIMITS.scriptBytes + 1);
  const run = await runSpecs(project, PATIENT);
  assertExit(run, 1);
  await specs.report(t, run);
  assertFailed(run.spec("huge"), /over the limit of 16 MiB/);
  assertExit(await cli(project, ["verify", project.out]), 0);
});

Deno.test("deep params and a large recording are refused before the run", async () => {
  using project = createProject(specFiles({ a: "return 1;" }));
  hollowFile(project, "huge.har", LIMITS.recordingBytes + 1);
  assert.match((await cli(project, ["run", "--replay", "huge.har"])).output, /huge\.har: it is over the limit of 500/);
  project.write({ "tabspec.json": `{ "params": { "a": ${nested(50_000)} } }` });
  const result = await cli(project, ["run"]);
  assertExit(result, 2);
  assert.match(result.stderr, /"params" in tabspec.json: it is nested over 500 levels/);
});

Deno.test("a request with deep JSON is replayed", async () => {
  const body = nested(50_000);
  const entry = (method, postData, text) => ({
    request: { method, url: "http://shop.test/", postData },
    response: { status: 200, content: { mimeType: "text/html", text } },
  });
  using project = createProject({
    ...specFiles({
      a: `await tab.goto("http://shop.test/");
        return tab.evaluate(async (body) => (await fetch("/", { method: "POST", body })).text(), "${body}");`,
    }),
    "all.har": { log: { entries: [entry("GET", null, "Home"), entry("POST", { text: body }, body)] } },
  });
  const run = await runSpecs(project, ["--replay", "all.har", "--ignore-field", "id", ...PATIENT]);
  assertPassed(run.spec("a"), body);
});

Deno.test("each test of a module may display as much as a script", async () => {
  using project = createProject({
    "specs/loud.spec.ts": `import { test } from "tabspec";
      for (const title of ["first", "second"]) {
        test(title, () => { for (let i = 0; i < ${LIMITS.lines}; i++) console.log(i); });
      }`,
  });
  const run = await runSpecs(project, PATIENT);
  assertExit(run, 0);
  const kept = run.record.specs.map(({ displays, notes }) => [displays.length, notes]);
  assert.deepEqual(kept, Array(2).fill([LIMITS.lines, []]));
});
