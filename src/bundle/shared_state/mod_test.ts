import assert from "node:assert/strict";
import { bundleTest, Project } from "../testing.ts";
import { whyTestsShareState } from "./mod.ts";

bundleTest("tests share state unless their file plainly keeps none", async () => {
  using project = new Project();
  const why = async (top, body) =>
    whyTestsShareState(
      await project.bundle(`import { expect, test } from "tabspec"; ${top}
      test("a", async ({ page }) => { ${body} }); test("b", () => {});`),
    );
  const apart = [
    [`const URL = "/a"; const USER = { name: "Ada" };`, `await page.goto(URL); await page.fill("a", USER.name)`],
    [`async function signIn(page) { let n = 0; n++; await page.goto("/") }`, `await signIn(page)`],
    [`for (const name of ["x", "y"]) test(name, () => expect(name).toBe(name));`, ""],
    [`test.beforeEach(({ page }) => page.goto("/"));`, `await page.evaluate(() => window.count = 1)`],
  ];
  for (const [top, body] of apart) assert.equal(await why(top, body), undefined, top);
  const tied = [
    ["let count = 0;", "count++"],
    ["const seen = [];", "seen.push(1)"],
    ["const user = { name: 1 };", "const alias = user; alias.name = 2"],
    ["const next = (() => { let n = 0; return () => n++ })();", "next()"],
    ["const word = /a/g;", `word.test("aa")`],
    ["function helper() {}", "helper.calls = 1"],
    ["test.beforeAll(() => {});", ""],
    ["", "globalThis.shared = 1"],
    ["", "Math.random = () => 0"],
  ];
  for (const [top, body] of tied) assert(await why(top, body), `${top} ${body}`);
});
