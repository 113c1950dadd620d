/** Runs some of the tests under one runner, with no network but loopback. */
import { join } from "node:path";
import type { RunRecord } from "../../src/evidence/record.ts";
import { TABSPEC } from "../apps/app.ts";
import { runCutOff } from "../cut_off.ts";
import { readJsonReport } from "../json_report.ts";
import { FOLDER } from "./workplace.ts";

export interface Verdict {
  status: string;
  line?: number;
  message?: string;
}

/** By `file > title`. */
export type Verdicts = Record<string, Verdict>;

const PIECE = { cwd: FOLDER, env: { PLAYWRIGHT_JSON_OUTPUT_NAME: "report.json" }, limitMs: 10 * 60_000 };

async function underPlaywright(files: string[]): Promise<Verdicts> {
  const flags = ["--workers=3", "--reporter=json", "--pass-with-no-tests"];
  await runCutOff(["node_modules/.bin/playwright", "test", ...flags, ...files], PIECE);
  const { tests } = await readJsonReport(join(FOLDER, "report.json"));
  return Object.fromEntries(
    tests.map(({ titles, status, message }) => [`tests/${titles.join(" > ")}`, { status, message }]),
  );
}

async function underTabspec(files: string[]): Promise<Verdicts> {
  await runCutOff([TABSPEC, "run", "--workers=4", "--out=run", ...files], PIECE);
  const { specs } = JSON.parse(await Deno.readTextFile(join(FOLDER, "run/run.json"))) as RunRecord;
  return Object.fromEntries(specs.map(({ id, status, line, error }) => [id, {
    status,
    line,
    message: error && `${error.message}\n${error.codeFrame?.split("\n").find((each) => each.startsWith(">")) ?? ""}`,
  }]));
}

export const RUNNERS = { playwright: underPlaywright, tabspec: underTabspec };
