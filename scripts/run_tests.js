// `npm test [-- paths]`: sets everything up, runs the suites, and ends with one total.
// `npm run test:unit [-- paths]` passes --unit: only that suite, on every core, with no build and no browser.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import process from "node:process";
import { PassThrough } from "node:stream";
import { finished } from "node:stream/promises";
import { denoPath, root, run } from "./child.js";
import { build, installBrowser, installDependencies } from "./set_up.js";
import { countJunit, countPageTests, judge } from "./tally.js";

/** A test that loops in the page cannot be stopped from there. */
const PAGE_SUITE_LIMIT_MS = 5 * 60_000;

async function denoTests(paths, flags, onOutput) {
  const folder = mkdtempSync(join(tmpdir(), "tabspec-results-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  const report = join(folder, "junit.xml");
  const args = ["test", "--allow-all", "--no-check", `--junit-path=${report}`, ...flags, ...paths];
  const code = await run(denoPath(), args, { onOutput });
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

const DRIVER_FOLDERS = ["conformance", "cmux_driver", "cmux_host", "playwright", "isolation", "soak"].map((name) =>
  `harness/${name}`
);

const isUnitOnly = process.argv[2] === "--unit";

const SUITES = [
  {
    name: "unit",
    folders: ["src", "scripts"],
    except: ["src/page"],
    run: (paths) => denoTests(paths, ["--doc", "--ignore=src/page", ...isUnitOnly ? ["--parallel"] : []]),
  },
  { name: "page", folders: ["src/page"], run: (paths) => pageTests(paths, browser) },
  {
    name: "harness",
    folders: ["harness"],
    except: DRIVER_FOLDERS,
    run: (paths) => denoTests(paths, [`--ignore=${DRIVER_FOLDERS}`]),
  },
  // Much of a test's time is waiting. This is about half of the work, and runs beside the rest.
  {
    name: "drivers",
    folders: DRIVER_FOLDERS,
    runsBeside: true,
    run: (paths, onOutput) => denoTests(paths, [], onOutput),
  },
].filter(({ name }) => !isUnitOnly || name === "unit");

const isWithin = (path, folder) => `${path}/`.startsWith(`${folder}/`);

/** The part of a suite that the arguments ask for. */
function select({ folders, except = [] }, asked) {
  if (asked.length === 0) return folders;
  const isInAny = (path, list) => list.some((folder) => isWithin(path, folder));
  const inside = asked.filter((path) => isInAny(path, folders) && !isInAny(path, except));
  const whole = folders.filter((folder) => asked.some((path) => isWithin(folder, path)));
  return [...new Set([...inside, ...whole])];
}

process.chdir(root);
const asked = process.argv.slice(isUnitOnly ? 3 : 2).map((path) => relative(root, resolve(path)));
const unknown = asked.find((path) => !existsSync(path) || SUITES.every((suite) => !select(suite, [path]).length));
if (unknown !== undefined) {
  const places = isUnitOnly
    ? "src/ or scripts/, outside src/page. Use npm test for others"
    : "src/, scripts/ or harness/";
  console.error(`Cannot test "${unknown}": it is not a file or folder in ${places}`);
  process.exit(2);
}

await (isUnitOnly ? installDependencies() : build());
const browser = isUnitOnly ? undefined : await installBrowser();

async function runInTurn(suites, onOutput) {
  const results = [];
  for (const suite of suites) results.push({ name: suite.name, ...await suite.run(select(suite, asked), onOutput) });
  return results;
}

const chosen = SUITES.filter((suite) => select(suite, asked).length > 0);
const first = chosen.filter((suite) => !suite.runsBeside);
// What runs beside the first suites prints once they have ended.
const held = new PassThrough();
const beside = runInTurn(chosen.filter((suite) => suite.runsBeside), (text) => held.write(text));
const results = await runInTurn(first);
held.pipe(process.stdout);
results.push(...await beside);
await finished(held.end());

for (const { name, passed, failed, problem } of results) {
  console.log(`${name.padEnd(8)} ${passed} ok, ${failed} not ok${problem ? `: ${problem}` : ""}`);
}
const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
console.log(`${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = total("failed") > 0 ? 1 : 0;
