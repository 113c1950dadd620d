import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { html, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { assertNoLeak } from "./leaks.ts";

const env = { CODE: "Qz7!kw3Vb9xT2m" };
const HIDDEN = "__redacted.CODE__";
const START = `await tab.goto("/"); await tab.focus("#a"); const code = secret("CODE");`;
const END = `assert.equal(await tab.value("#a"), code);`;
const NAMES = "Shift+KeyQ KeyZ Digit7 Shift+Digit1 KeyK KeyW Digit3 Shift+KeyV KeyB Digit9 KeyX Shift+KeyT Digit2 KeyM"
  .split(" ");
const SCRIPTS = {
  press: `for (const key of code) { await page.keyboard.press(key); await tab.value("#a"); }`,
  held: `for (const key of code) { await page.keyboard.down(key); await page.keyboard.up(key); }`,
  names: `for (const key of ${JSON.stringify(NAMES)}) await tab.press(key, { selector: "#a" });`,
  mixed: `await tab.type("#a", code.slice(0, 3));
    await tab.fill("#b", "alice");
    await tab.press("#a", code[3]);
    await page.keyboard.sendCharacter(code[4]);
    await page.keyboard.insertText(code.slice(5));`,
  failed: `for (const key of code.slice(0, -2)) await page.keyboard.press(key);
    await tab.press(code.at(-2), { selector: "#none", timeout: 50 });`,
};

Deno.test("a secret that is entered in pieces is in nothing that a run leaves", async () => {
  await using server = startServer({
    "/": html(`<input id=a oninput="fetch('/suggest?q=' + encodeURIComponent(value))"><input id=b>`),
    "/suggest": (request) => text(JSON.stringify({ q: new URL(request.url).searchParams.get("q") }))(),
  });
  using project = createProject({
    ...Object.fromEntries(Object.entries(SCRIPTS).map(([name, code]) => [`specs/${name}.spec.ts`, START + code + END])),
    "specs/module.spec.ts": `import { secret, test } from "tabspec";
      test("locator", async ({ page }) => {
        await page.goto("/");
        for (const key of secret("CODE")) await page.locator("#a").press(key);
      });`,
  });
  const args = ["--secret", "CODE", "--base-url", server.origin, "--no-redact", "--record", "recordings"];
  const run = await runSpecs(project, args, { env });

  assert.deepEqual(run.record.specs.filter(({ error }) => error).map(({ id }) => id), ["specs/failed.spec.ts"]);
  for (const { id, steps } of run.record.specs) {
    const entered = steps.filter(({ call }) => /\.(press|down|up|type|sendCharacter|insertText)$/.test(call));
    assert(entered.length >= 4, id);
    for (const { args } of entered) assert(args.includes(HIDDEN), `${id}: ${JSON.stringify(args)}`);
  }
  assert(run.spec("mixed").steps.some(({ args }) => args.includes("alice")));
  assert.match(run.spec("failed").error.message, /^Cannot press "__redacted.CODE__"/);
  assert.doesNotMatch(run.blobText(run.spec("names").source), /Key[A-Z]|Digit/);
  assertNoLeak([env.CODE], run.output, [project.out, project.path("recordings")]);
  assertExit(await cli(project, ["verify", project.out]), 0);
});
