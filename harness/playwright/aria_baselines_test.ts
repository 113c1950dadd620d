import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertExit, assertFailed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";

const IMPORT = 'import { expect, test } from "tabspec";';
const ID = "specs/cart.spec.ts > t";
const LOCAL = { env: { CI: "" } };

function cart(title) {
  return specFiles({
    cart: `${IMPORT} test("t", async ({ page }) => {
      await page.setContent("<h1>${title}</h1>");
      await expect(page).toMatchAriaSnapshot({ name: "cart.aria.yml", timeout: 2000 });
    })`,
  });
}

Deno.test("an ARIA template in a file is written once, compared, and replaced on request", async () => {
  using project = createProject(cart("Tea"));
  const stored = () => Deno.readTextFileSync(`${project.root}/specs/cart.spec.ts-snapshots/cart.aria.yml`);
  assertFailed((await runSpecs(project, [], { env: { CI: "1" } })).spec(ID), /there is no baseline/);
  assertFailed((await runSpecs(project, [], LOCAL)).spec(ID), /cart\.aria\.yml" was written/);
  assert.equal(stored(), '- heading "Tea" [level=1]\n');
  assertExit(await runSpecs(project, [], LOCAL), 0);

  project.write(cart("Coffee"));
  assertFailed((await runSpecs(project, [], LOCAL)).spec(ID), /heading "Tea"[^]*heading "Coffee"/);
  assertExit(await runSpecs(project, ["--update-snapshots"], LOCAL), 0);
  assert.equal(stored(), '- heading "Coffee" [level=1]\n');
});

Deno.test("a failed toHaveScreenshot names its pictures in matcherResult", async () => {
  using project = createProject(specFiles({
    cart: `${IMPORT} test("t", async ({ page }) => {
      const { matcherResult } = await expect(page).toHaveScreenshot("cart.png").catch((error) => error);
      expect(matcherResult).toMatchObject({
        name: "toHaveScreenshot",
        pass: false,
        expected: expect.stringMatching(/snapshots.cart-/),
        actual: expect.stringMatching(/cart-actual/),
        attachments: [{ name: "cart-actual.png", contentType: "image/png" }],
      });
    })`,
  }));
  assertExit(await runSpecs(project, [], { env: { CI: "1" } }), 0);
});
