import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

const FORMS = `const order = [];
Deno.test.beforeEach(() => order.push("before"));
Deno.test.afterEach(() => order.push("last"));
Deno.test.afterEach(() => order.push("first"));
Deno.test("steps", async (t) => {
  const results = [
    await t.step("open", () => page.goto("data:text/html,<title>Hi</title>")),
    await t.step({ name: "ignored", ignore: true, fn: () => assert(false) }),
    await t.step(async function outer(t) {
      await t.step("inner", async (t) => assert.deepEqual([t.parent.name, await tab.title()], ["outer", "Hi"]));
    }),
  ];
  assert.deepEqual(results, [true, false, true]);
});
Deno.test({ name: "object", sanitizeOps: false, fn: () => assert.equal(order.join(), "before,first,last,before") });
Deno.test(function named() { assert.equal(tab.url(), "about:blank"); });
Deno.test("option", { ignore: true }, () => assert(false));
Deno.test.ignore("member", () => assert(false));
Deno.test("failing step", async (t) => {
  const passed = await t.step("outer", (t) => t.step("bad", () => assert(false, "it ran")));
  display("went on " + passed);
});
Deno.test("forgotten", (t) => { t.step("late", () => tab.title()); });`;

Deno.test("Deno.test declares tests in each of its forms, with steps and hooks", async () => {
  using project = createProject(specFiles({
    forms: FORMS,
    refused: 'Deno.test({ name: "a", permissions: { net: true }, fn() {} });',
  }));
  const run = await runSpecs(project, []);
  const test = (title) => run.spec(`specs/forms.spec.ts > ${title}`);
  for (const title of ["steps", "object", "named"]) assertPassed(test(title));
  assert.deepEqual([test("option").status, test("member").status], ["skipped", "skipped"]);
  assertFailed(test("failing step"), /it ran\n\(In the step "bad"/);
  assert.equal(test("failing step").error.line, 20);
  assert.deepEqual(test("failing step").displays.map(({ text }) => text), ["went on false"]);
  assertFailed(test("forgotten"), /t\.step\(\) was never awaited/);
  assertFailed(run.spec("refused"), /"permissions" can only be "inherit"/);
});

Deno.test("Deno.test.only leaves the other tests out, also on standard input", async () => {
  using project = createProject({});
  const stdin = 'Deno.test("a", () => assert(false));\nDeno.test.only("b", () => {});';
  const { record } = await runSpecs(project, ["-"], { stdin, env: { CI: "" } });
  assert.deepEqual(record.specs.map(({ id, status }) => [id.split(" > ")[1], status]), [["b", "passed"]]);
});

const MAIN = "async function main() { await tab.title(); await tab.title(); }";
const FLOATING = {
  bare: `${MAIN}\nmain();`,
  caught: `${MAIN}\nmain().catch(console.error);`,
  guarded: `${MAIN}\nif (import.meta.main) { void main(); }`,
  bundled: `import "../helper.ts";\nconst main = async () => { await tab.title(); };  main();`,
  without_calls: "async function main() { await new Promise(() => {}); }\nmain();",
};

Deno.test("a script that calls main() without await is told so, at that line", async () => {
  using project = createProject({
    "helper.ts": "export {};",
    ...specFiles({
      ...FLOATING,
      nameless: "(async () => { await tab.title(); })();",
      awaited: `${MAIN}\nawait main();`,
      finished: "let ran; async function main() { ran = true; }\nmain(); assert(ran);",
    }),
  });
  const run = await runSpecs(project, []);
  for (const name of Object.keys(FLOATING)) {
    assertFailed(run.spec(name), /^main\(\) was called without await.*\nNext: Write await main\(\)$/);
    assert.equal(run.spec(name).error.line, 2, name);
  }
  assertFailed(run.spec("nameless"), /^An async function was called without await/);
  for (const name of ["awaited", "finished"]) assertPassed(run.spec(name));
});
