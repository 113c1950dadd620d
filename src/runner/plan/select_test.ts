import assert from "node:assert/strict";
import { temporaryFolder } from "../../../scripts/temporary_folder.js";
import { select } from "./select.ts";

function declared(file, title, { lines, ...test } = {}) {
  const titles = title.split(" > ");
  return { id: `${file} > ${title}`, source: { id: file, lines }, test: { titles, tags: [], unit: title, ...test } };
}

const SCRIPT = { id: "login.ts", source: { id: "login.ts" } };
const BROKEN = { id: "broken.ts", source: { id: "broken.ts" }, failure: { message: "it does not parse" } };
const SPECS = [declared("a.ts", "cart > adds", { tags: ["@smoke"] }), declared("a.ts", "cart > empties"), SCRIPT];

const chosen = async (specs, settings = {}) => (await select(specs, settings)).map(({ id }) => id);

function settingCi(value) {
  const before = Deno.env.get("CI");
  Deno.env.set("CI", value);
  return { [Symbol.dispose]: () => before === undefined ? Deno.env.delete("CI") : Deno.env.set("CI", before) };
}

Deno.test("--grep matches ids, tags, and titles joined as Playwright joins them", async () => {
  for (const grep of ["cart > adds$", "@smoke", "a.ts cart adds"]) {
    assert.deepEqual(await chosen(SPECS, { grep }), ["a.ts > cart > adds"], grep);
  }
  assert.deepEqual(await chosen(SPECS, { grep: "cart|login", grepInvert: "@smoke" }), [
    "a.ts > cart > empties",
    "login.ts",
  ]);
});

Deno.test("a filter that leaves nothing is an error that names it", async () => {
  await assert.rejects(chosen(SPECS, { grep: "Cart" }), {
    name: "UsageError",
    message: 'No specs found: --grep "Cart" matches none of 3 specs',
  });
  await assert.rejects(chosen(SPECS, { grepInvert: "." }), {
    message: 'No specs found: --grep-invert "." leaves none',
  });
  const misplaced = declared("a.ts", "x", { line: 3, lines: [3, 4] });
  await assert.rejects(chosen([misplaced, SCRIPT]), /at a\.ts:4: no test is declared on that line/);
});

Deno.test("lines choose among their own file's tests", async () => {
  const specs = [3, 8].map((line) => declared("a.ts", `at ${line}`, { line, lines: [8] }));
  assert.deepEqual(await chosen([...specs, declared("b.ts", "x", { line: 3 })]), ["a.ts > at 8", "b.ts > x"]);
});

Deno.test("a file that did not load is never filtered out", async () => {
  assert.deepEqual(await chosen([BROKEN, ...SPECS], { grep: "login", grepInvert: "broken" }), [
    "broken.ts",
    "login.ts",
  ]);
});

Deno.test("test.only narrows a run, and in CI refuses it even when a filter passes over that test", async () => {
  const specs = [BROKEN, declared("b.ts", "mine", { isOnly: true, line: 7 }), SCRIPT];
  {
    using _ = settingCi("false");
    assert.deepEqual(await chosen(specs), ["broken.ts", "b.ts > mine"]);
    assert.deepEqual(await chosen(specs, { grep: "login" }), ["broken.ts", "login.ts"]);
  }
  using _ = settingCi("true");
  await assert.rejects(chosen(specs, { grep: "login" }), { message: /^Cannot run b.ts:7 while CI is set/ });
});

Deno.test("--last-failed takes a failed test's whole serial group", async () => {
  using folder = temporaryFolder();
  const settings = { lastFailed: true, workspace: { root: folder.root } };
  const group = (file) => ["first", "second"].map((title) => declared(file, title, { unit: 1 }));
  const specs = [...group("a.ts"), declared("a.ts", "alone", { unit: 2 }), ...group("b.ts")];
  await assert.rejects(chosen(specs, settings), /this workspace has no earlier run/);
  folder.write(".tabspec/last-run.json", '{ "format": 1, "failed": ["a.ts > second"] }');
  assert.deepEqual(await chosen(specs, settings), ["a.ts > first", "a.ts > second"]);
  await assert.rejects(chosen([SCRIPT], settings), /none of these failed when it last ran/);
});
