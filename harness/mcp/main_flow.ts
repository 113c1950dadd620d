import assert from "node:assert/strict";
import { all, assertLike, not } from "../support/expect.ts";
import { refOf } from "./client.ts";

/** Explores with refs of every form, fails once, and saves what worked. */
export async function exploreAndSave(mcp, project) {
  const run = (code, more) => mcp.run("main", code, more);
  const [home] = /http:\S+/.exec(await run(`await tab.goto("/")`));
  const page = await run(`await tab.goto("${home}?again"); return await tab.ariaSnapshot()`);
  const [field, add, red, blue, agree] = ['textbox "Item"', '"Add"', '"Red"', '"Blue"', '"Agree"']
    .map((label) => refOf(page, label));
  await run(`const item = params.item\nawait tab.fill("${field}", item)\nawait tab.click("@${add}")`, {
    params: { item: "milk" },
  });
  // Text that looks like a ref stays text.
  await run(`const item = "${field}";\nawait tab.ref("${field}").fill(item);\nawait tab.id(${add.slice(1)}).click();`);

  const failure = await mcp.refused("run_script", { code: `await tab.click("text/Remove", { timeout: 50 })` });
  assertLike(failure, all(/Script 5 failed/, /Cannot click "text\/Remove"/, /Observation:\n/));
  const remove = refOf(failure, '"Delete"');
  await run(`await tab.click("${remove}");\nassert(!await tab.isVisible("${remove}"));`);
  await run(`for (const id of [${red.slice(1)}, ${blue.slice(1)}]) await tab.id(id).click();`);
  await run(`const { elements } = await tab.observe();
const box = await tab.id(elements.find(({ name }) => name === "Red").id);
await box.click();
await tab.click(\`e\${elements.find(({ name }) => name === "Add").id}\`);
await tab.click("${agree}");`);
  const value = `[ "${field}", "2 items", 1, "Agreed" ]`;
  const last = await run(`return [item, await tab.text("output"), await tab.count(":checked"),
  await page.frameLocator("iframe").locator("button").text()];`);
  assert(last.includes(value), last);

  const saved = await mcp.ok("save_spec", { path: "specs/list.spec.ts" });
  assertLike(
    saved,
    all(/^Saved specs\/list.spec.ts from scripts 1, 2, 3, 4, 6, 7, 8, 9\./, not(/It still has|It returned/)),
  );
  const spec = project.read("specs/list.spec.ts");
  for (
    const line of [
      `await tab.goto("/?again");`,
      `const params2 = { item: "milk", ...params };`,
      `await tab.fill("label/Item", item);\nawait tab.click('role/button[name="Add"]');`,
      `const item2 = "${field}";\nawait tab.locator("label/Item").fill(item2);\nawait tab.locator('role/button[name="Add"]').click();`,
      `await tab.click('li:has-text("milk") >> role/button[name="Delete"]');`,
      `assert(!await tab.isVisible('li:has-text("milk") >> role/button[name="Delete"]'));`,
      `for (const id of ['role/checkbox[name="Red"]', 'role/checkbox[name="Blue"]']) await tab.locator(id).click();`,
      `const box = await tab.waitFor('role/checkbox[name="Red"]');\nawait box.click();\nawait tab.click('role/button[name="Add"]');`,
      `await tab.click(tab.frameLocator("title/Terms").locator('role/button[name="Agree"]'));`,
    ]
  ) assert(spec.includes(line), `No ${line} in:\n${spec}`);
  return value;
}
