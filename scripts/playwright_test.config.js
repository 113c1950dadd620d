// Runs src/page/**/*_test.ts in a real browser: `npm test -- src/page`, or one file by its path. A test looks like this:
//
//   import { assert, test } from "playwright-test/taps";
//
//   test("finds a button by its text", () => {
//     document.body.innerHTML = "<button>Save</button>";
//     assert.equal(find("text/Save")?.localName, "button");
//   });
//
// `assert` is not callable itself. It has the strict `ok`, `equal`, `deepEqual`, `match`, `throws`, `rejects` and their
// opposites. All files share one page of 1280 x 720, whose body is emptied before each test. A test has 5 s.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";

/** playwright-test always downloads a browser, unless Playwright's cache says that it already has. */
function skipDownload() {
  const playwright = createRequire(import.meta.resolve("playwright-test")).resolve("playwright-core/package.json");
  const { browsers } = JSON.parse(readFileSync(join(dirname(playwright), "browsers.json"), "utf8"));
  const { revision } = browsers.find(({ name }) => name === "chromium-headless-shell");
  const cache = mkdtempSync(join(tmpdir(), "tabspec-playwright-"));
  process.on("exit", () => rmSync(cache, { recursive: true, force: true }));
  const build = join(cache, `chromium_headless_shell-${revision}`);
  mkdirSync(build);
  writeFileSync(join(build, "INSTALLATION_COMPLETE"), "");
  process.env.PLAYWRIGHT_BROWSERS_PATH = cache;
}

if (!process.env.TABSPEC_BROWSER) throw new Error("TABSPEC_BROWSER is not set. Next: run npm test -- src/page");
skipDownload();

export default {
  browserContextOptions: {
    executablePath: process.env.TABSPEC_BROWSER,
    chromiumSandbox: process.getuid() !== 0,
    viewport: { width: 1280, height: 720 },
  },
  // The same syntax as the shipped page code.
  buildConfig: { target: ["safari16", "chrome110"] },
  testRunner: {
    moduleId: "playwright-test/taps",
    options: {},
    // Unlike the stock runner, this one ends when a file throws while it loads, and prints exact counts.
    compileRuntime: (_options, paths) => `
      const { exec, hold, test } = await import("playwright-test/taps");
      hold();
      // Console events may arrive after the end; these writes keep their order.
      const { log } = console;
      console.log = (...args) =>
        args.every((arg) => typeof arg === "string") ? PW_TEST_STDOUT_WRITE(args.join(" ") + "\\n") : log(...args);
      test.beforeEach(() => document.body.replaceChildren());
      let broken = 0;
      const noteBroken = (error) => (broken++, console.error(String(error?.stack ?? error)));
      ${paths.map((path) => `await import(${JSON.stringify(path)}).catch(noteBroken);`).join("\n")}
      const { done, errors } = await exec();
      if (globalThis.TAPS_ONLY) noteBroken("test.only was used, so the other tests did not run");
      const failed = errors.length + broken;
      await PW_TEST_STDOUT_WRITE("In the page: " + done + " ok, " + failed + " not ok\\n");
      process.exit(failed ? 1 : 0);
    `,
  },
};
