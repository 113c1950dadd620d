/** Which tests a command line chooses, and what is refused before anything runs. None of it needs a browser. */
import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { IMPORT, suiteProject, testSuite, underPlaywright } from "./project.ts";

const FILES = {
  "playwright.config.ts": `export default { testDir: "tests", projects: [
    { name: "setup", testMatch: "*.setup.ts" },
    { name: "wide", dependencies: ["setup"] },
    { name: "narrow", grepInvert: /@wide/ },
    { name: "nightly", default: false },
  ] }`,
  "tests/first.setup.ts": `${IMPORT} test("prepares", () => {})`,
  "tests/price.ts": "export const price = 3",
  "tests/cart.spec.ts": `${IMPORT} import { price } from "./price";
    test("adds " + price, () => {});
    test.describe("totals", () => {
      test("sums", { tag: "@wide" }, () => {});
      test("Rounds", () => {});
    })`,
  "tests/shop/search.test.js": `const { test } = require("@playwright/test"); test("finds", () => {})`,
};

Deno.test("filters, projects and grep choose what they do under Playwright", async () => {
  using project = suiteProject(FILES);
  const commands = [
    "",
    "cart",
    "cart.spec.ts:3 search",
    "--project wide nightly",
    "--project=n* -g rounds",
    "-G @wide|finds --no-deps",
    "first.setup",
  ];
  for (const args of commands.map((line) => ["--list", ...line.split(" ").filter(Boolean)])) {
    const [ours, theirs] = await Promise.all([cli(project, ["test", ...args]), underPlaywright(project, args)]);
    assert.equal(ours.stdout, theirs.stdout, args.join(" "));
    assert.match(ours.stdout, /Total: [1-9]/);
  }
  assertExit(await cli(project, ["test", "--list", "nothing"]), 2);
  assertExit(await cli(project, ["test", "--list", "nothing", "--pass-with-no-tests"]), 0);
});

Deno.test("--only-changed takes the files that import a changed one", async () => {
  using project = suiteProject({ ...FILES, ".gitignore": "node_modules\n.tabspec" });
  assert.match((await cli(project, ["test", "--list", "--only-changed"])).stderr, /needs a git repository/);
  const script = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm all";
  assertExit(await cli(project, [], { wrap: () => ["sh", "-c", script] }), 0);
  const changed = async () => (await testSuite(project, ["--list", "--project=narrow", "--only-changed"])).names;
  assert.deepEqual(await changed(), []);
  project.write({ "tests/price.ts": "export const price = 4" });
  assert.deepEqual(await changed(), ["narrow > cart.spec.ts > adds 4", "narrow > cart.spec.ts > totals > Rounds"]);
});

Deno.test("what is wrong is told with its file and line, and nothing runs", async (t) => {
  const ran = `${IMPORT} import fs from "node:fs"; test("runs", () => fs.writeFileSync("ran", ""))`;
  const browsers =
    '[{ name: "my chrome" }, { name: "fox", use: { browserName: "firefox" } }, { name: "safari", use: { defaultBrowserType: "webkit" } }]';
  const cases = {
    "a config that throws": [
      { config: '\nthrow new Error("no URL")' },
      2,
      /Cannot load playwright.config.ts: no URL\nat playwright.config.ts:2/,
    ],
    "a syntax error": [{ config: "\n\nexport default {" }, 2, /at playwright.config.ts:3/],
    "a missing import": [
      { config: '\nimport "./gone";\nexport default {}' },
      2,
      /'.\/gone'\nat playwright.config.ts:2/,
    ],
    "an unknown key": [
      { config: "export default {\n  retrys: 1 }" },
      2,
      /playwright.config.ts:2: .*"retrys". Did you mean "retries"/,
    ],
    "a value of the wrong kind": [
      { config: 'export default { projects: [{\n\ntimeout: "5" }] }' },
      2,
      /config.ts:3: .* a number for "projects.timeout"/,
    ],
    "a missing dependency": [
      { config: 'export default { projects: [{ name: "a", dependencies: ["b"] }] }' },
      2,
      /"a" needs "b"/,
    ],
    "other browsers": [
      { config: `export default { projects: ${browsers} }` },
      2,
      /"fox" needs firefox.*\nNext: Run tabspec test --project='my chrome', or tabspec test --driver cmux --project=safari/,
    ],
    "a file that asks for another browser": [
      { other: 'test.use({ browserName: "firefox" }); test("t", () => {})' },
      2,
      /needs firefox/,
    ],
    "a launch option that we lack": [
      { config: "export default { use: { launchOptions: { devtools: true } } }" },
      2,
      /launchOptions.devtools/,
    ],
    "an output folder that holds the suite": [
      { config: 'export default { outputDir: "." }' },
      2,
      /it is emptied before each run/,
    ],
    ".only with forbidOnly": [
      { config: "export default { forbidOnly: true }", other: 'test.only("t", () => {})' },
      2,
      /other.spec.ts:2 with forbidOnly/,
    ],
    "a test file with a missing import": [
      { other: 'import "no-such-package"' },
      1,
      /no-such-package[^]*other.spec.ts:2/,
    ],
  };
  for (const [name, [{ config = "export default {}", other = "" }, code, message]] of Object.entries(cases)) {
    await t.step(name, async () => {
      using project = suiteProject({
        "playwright.config.ts": config,
        "a.spec.ts": ran,
        "other.spec.ts": `${IMPORT}\n${other}`,
      });
      const result = await cli(project, ["test"]);
      assertExit(result, code);
      assert.match(result.output, message);
      assert.equal(project.has("ran"), false);
    });
  }
});

Deno.test("--check lists what would be refused, and runs nothing", async () => {
  using project = suiteProject({
    "playwright.config.js": 'module.exports = { globalSetup: "./setup.js",\n use: { slowMo: 5 } }',
    "setup.js": 'module.exports = () =>\n require("playwright").chromium.connectOverCDP("x")',
    "a.spec.ts": `${IMPORT}
      test.use({ clientCertificates: [{}] });
      test("t", async ({ page, context, database }) => {
        await context.tracing.start();
        await page.pause();
        video.pause();
      })`,
  });
  const result = await cli(project, ["test", "--check"]);
  assertExit(result, 2);
  assert.deepEqual(result.stdout.trim().split("\n"), [
    'a.spec.ts:2: tabspec does not have the option "clientCertificates"',
    'a.spec.ts:3: there is no fixture "database"',
    'playwright.config.js:2: no test has the option "slowMo"',
    "a.spec.ts:4: tabspec does not have BrowserContext.tracing",
    "a.spec.ts:5: tabspec does not have Page.pause",
    "setup.js:2: tabspec does not have BrowserType.connectOverCDP",
    "1 test: 6 findings",
  ]);
  project.write({ "playwright.config.js": "module.exports = {}", "a.spec.ts": `${IMPORT} test("t", () => {})` });
  assertExit(await cli(project, ["test", "--check"]), 0);
});

Deno.test("a key that does nothing can be passed over by name, and a launch option may have its default", async () => {
  using project = suiteProject({
    "playwright.config.js":
      'module.exports = { flavour: "mint", use: { contextOptions: { size: 1 }, launchOptions: { devtools: false } } }',
    "a.spec.ts": `${IMPORT} test("runs", ({ page }) => expect(page).toHaveURL("about:blank"))`,
  });
  assert.match((await testSuite(project)).stderr, /config.js:1: .*"flavour".* pass --ignore-key flavour/);
  assert.deepEqual(
    (await testSuite(project, ["--ignore-key", "flavour", "--ignore-key=use.contextOptions.size"])).verdicts,
    { "a.spec.ts > runs": "passed" },
  );
  assert.equal(project.read(".tabspec/.gitignore"), "*\n");
});
