/** Runs a suite under one runner, and keeps the outcome. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { removeQuietly } from "../../src/base/cleanup.ts";
import { readRun } from "../../src/evidence/read_run.ts";
import type { SpecRecord } from "../../src/evidence/record.ts";
import { RECORD_FILE } from "../../src/evidence/run_folder.ts";
import { findBrowser } from "../../src/install/find_browser.ts";
import { TABSPEC } from "../apps/app.ts";
import { runCutOff } from "../cut_off.ts";
import { readJsonReport, type ReportedTest } from "../json_report.ts";
import { changedFiles, linkBrowser, playwrightOf, searchPath } from "./prepare.ts";
import type { Suite } from "./table.ts";

/** The last is tabspec with `--isolation fresh`. */
export const RUNNERS = ["playwright", "tabspec", "fresh"] as const;
export type Runner = typeof RUNNERS[number];

export interface Outcome {
  /** By project, file and titles. */
  verdicts: Record<string, Pick<ReportedTest, "status" | "message">>;
  /** What went wrong outside any test. */
  errors: string[];
  seconds: number;
  /** From tabspec's own record. */
  specs?: Pick<SpecRecord, "id" | "digests" | "isolation">[];
}

const LIMIT_MS = 5 * 60_000;

function argumentsOf({ args, workers, reporters }: Suite): string[] {
  return ["test", ...args, `--workers=${workers}`, `--reporter=${["json", ...reporters].join(",")}`];
}

/** Outcomes can be compared only if this is the same for both. */
function conditionsOf(suite: Suite): string {
  return JSON.stringify([suite.commit, argumentsOf(suite), suite.env]);
}

function verdictsOf(tests: ReportedTest[]): Outcome["verdicts"] {
  const verdicts: Outcome["verdicts"] = {};
  for (const { project, titles, status, message } of tests) {
    const name = `${project && `[${project}] `}${titles.join(" > ")}`;
    let id = name;
    for (let count = 2; id in verdicts; count++) id = `${name} (${count})`;
    verdicts[id] = { status, message };
  }
  return verdicts;
}

/** A runner that crashes has an outcome too, so that the other suites still run. */
export async function runAndSave(suite: Suite, runner: Runner): Promise<void> {
  const { path: browser } = await findBrowser({ headed: false });
  const report = join(suite.results, `${runner}-report.json`);
  if (existsSync(report)) await Deno.remove(report);
  const out = join(suite.results, `${runner}-run`);
  await removeQuietly(out);
  const own = [...suite.ownArgs, `--out=${out}`, ...runner === "fresh" ? ["--isolation=fresh"] : []];
  const command = runner === "playwright"
    ? [playwrightOf(suite), ...argumentsOf(suite)]
    : [TABSPEC, ...argumentsOf(suite), ...own];
  const env = {
    ...suite.env,
    PATH: searchPath(suite),
    PLAYWRIGHT_JSON_OUTPUT_NAME: report,
    PLAYWRIGHT_BROWSERS_PATH: await linkBrowser(suite, browser),
    TABSPEC_BROWSER: browser,
  };
  const errors: string[] = [];
  const start = performance.now();
  const output = await runCutOff(command, { cwd: suite.folder, env, limitMs: LIMIT_MS }).catch((error: Error) => {
    errors.push(error.message);
    return error.message;
  });
  const seconds = (performance.now() - start) / 1000;
  await Deno.writeTextFile(join(suite.results, `${runner}.log`), output);

  const reported = existsSync(report) ? await readJsonReport(report) : { tests: [], errors: [] };
  errors.push(...reported.errors);
  if (!reported.tests.length && !errors.length) errors.push(`It reported no tests:\n${output}`);
  const changed = await changedFiles(suite);
  if (changed.length) errors.push(`The checkout differs from its commit: ${changed.join(", ")}`);
  const specs = existsSync(join(out, RECORD_FILE))
    ? (await readRun(out)).record.specs.map(({ id, digests, isolation }) => ({ id, digests, isolation }))
    : undefined;
  const outcome: Outcome = { verdicts: verdictsOf(reported.tests), errors, seconds, specs };
  const saved = { conditions: conditionsOf(suite), outcome };
  await Deno.writeTextFile(join(suite.results, `${runner}.json`), JSON.stringify(saved, null, 1));
}

/** Of the last run, unless the suite's row has changed since. */
export function savedOutcome(suite: Suite, runner: Runner): Outcome | undefined {
  const path = join(suite.results, `${runner}.json`);
  if (!existsSync(path)) return undefined;
  const { conditions, outcome }: { conditions: string; outcome: Outcome } = JSON.parse(Deno.readTextFileSync(path));
  return conditions === conditionsOf(suite) ? outcome : undefined;
}
