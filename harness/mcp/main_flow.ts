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
      `await tab.fill("aria/Item", item);\nawait tab.click("aria/Add");`,
      `const item2 = "${field}";\nawait tab.locator("aria/Item").fill(item2);\nawait tab.locator("aria/Add").click();`,
      String.raw`await tab.click("li:has-text(\"milk\") >> aria/Delete");`,
      String.raw`assert(!await tab.isVisible("li:has-text(\"milk\") >> aria/Delete"));`,
      `for (const id of ["aria/Red", "aria/Blue"]) await tab.locator(id).click();`,
      `const box = await tab.waitFor("aria/Red");\nawait box.click();\nawait tab.click("aria/Add");`,
      `await tab.click(tab.frameLocator("iframe[title='Terms']").locator("aria/Agree"));`,
    ]
  ) assert(spec.includes(line), `No ${line} in:\n${spec}`);
  return value;
}
