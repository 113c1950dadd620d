/**
 * `npm run bench:suites -- <folder of checkouts> [suites…] [--only <step>]`: do other projects' own suites get the same
 * verdicts from `playwright test` and `tabspec test`? It exits with 1 if not. table.ts says what the folder holds.
 */
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { comparison, findings } from "./comparison.ts";
import { prepare } from "./prepare.ts";
import { runAndSave, RUNNERS, savedOutcome } from "./runs.ts";
import { readSuites } from "./table.ts";

/** `table` runs nothing, and prints what is saved. */
const STEPS = ["prepare", ...RUNNERS, "table"];

function refuse({ message }: { message: string }): never {
  console.error(message);
  Deno.exit(2);
}

const { values: { only }, positionals: [home, ...names] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { only: { type: "string" } },
});
if (!home || (only !== undefined && !STEPS.includes(only))) {
  refuse({ message: `Usage: npm run bench:suites -- <folder of checkouts> [suites…] [--only ${STEPS.join(" | ")}]` });
}

const suites = await readSuites(resolve(home), names).catch(refuse);
for (const suite of only === "table" ? [] : suites) {
  await prepare(suite).catch(refuse);
  for (const runner of RUNNERS.filter((each) => each === (only ?? each))) {
    console.error(`${suite.name}: ${runner} test`);
    await runAndSave(suite, runner);
  }
}

if (only !== "prepare") {
  const pairs = suites.map((suite) => ({
    ...suite,
    playwright: savedOutcome(suite, "playwright"),
    tabspec: savedOutcome(suite, "tabspec"),
    fresh: savedOutcome(suite, "fresh"),
  }));
  console.log(comparison(pairs));
  if (pairs.some((pair) => findings(pair).length)) Deno.exitCode = 1;
}
