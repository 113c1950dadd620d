// `npm test [-- paths]`: sets everything up, runs the three suites, and ends with one total.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import process from "node:process";
import { denoPath, root, run } from "./child.js";
import { build, installBrowser } from "./set_up.js";
import { countJunit, countPageTests, judge } from "./tally.js";

/** A test that loops in the page cannot be stopped from there. */
const PAGE_SUITE_LIMIT_MS = 5 * 60_000;

async function denoTests(paths, flags) {
  const folder = mkdtempSync(join(tmpdir(), "tabspec-results-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const report = join(folder, "junit.xml");
  const args = ["test", "--allow-all", "--no-check", `--junit-path=${report}`, ...flags, ...paths];
  const code = await run(denoPath(), args);
  return judge(countJunit(existsSync(report) ? readFileSync(report, "utf8") : ""), code);
}

async function pageTests(paths, browser) {
  const below = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  const files = paths.flatMap((path) => statSync(path).isDirectory() ? below(path) : path)
    .filter((path) => path.endsWith("_test.ts"));
  // Given no files, playwright-test would go looking for others.
  if (files.length === 0) return judge({ passed: 0, failed: 0 }, 0);

  let output = "";
  const { PATH, HOME, TMPDIR, NO_COLOR } = process.env;
  const args = ["node_modules/playwright-test/cli.js", ...files, "--config", "scripts/playwright_test.config.js"];
  const code = await run(process.execPath, args, {
    // playwright-test writes its whole environment into the bundle that it serves.
    env: { PATH, HOME, TMPDIR, NO_COLOR, TABSPEC_BROWSER: browser },
    timeout: PAGE_SUITE_LIMIT_MS,
    onOutput(text) {
      output += text;
      process.stdout.write(text);
    },
  });
  return judge(countPageTests(output), code);
}

const SUITES = [
  {
    name: "unit",
    folders: ["src", "scripts"],
    except: "src/page",
    run: (paths) => denoTests(paths, ["--doc", "--ignore=src/page"]),
  },
  { name: "page", folders: ["src/page"], run: pageTests },
  { name: "harness", folders: ["harness"], run: (paths) => denoTests(paths, []) },
];

const isWithin = (path, folder) => `${path}/`.startsWith(`${folder}/`);

/** The part of a suite that the arguments ask for. */
function select({ folders, except }, asked) {
  if (asked.length === 0) return folders;
  const inside = asked.filter((path) => folders.some((folder) => isWithin(path, folder)) && !isWithin(path, except));
  const whole = folders.filter((folder) => asked.some((path) => isWithin(folder, path)));
  return [...new Set([...inside, ...whole])];
}

process.chdir(root);
const asked = process.argv.slice(2).map((path) => relative(root, resolve(path)));
const unknown = asked.find((path) => !existsSync(path) || SUITES.every((suite) => !select(suite, [path]).length));
if (unknown !== undefined) {
  console.error(`Cannot test "${unknown}": it is not a file or folder in src/, scripts/ or harness/`);
  process.exit(2);
}

await build();
const browser = await installBrowser();

const results = [];
for (const suite of SUITES) {
  const paths = select(suite, asked);
  if (paths.length > 0) results.push({ name: suite.name, ...await suite.run(paths, browser) });
}

for (const { name, passed, failed, problem } of results) {
  console.log(`${name.padEnd(8)} ${passed} ok, ${failed} not ok${problem ? `: ${problem}` : ""}`);
}
const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
console.log(`${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = total("failed") > 0 ? 1 : 0;
