/** Runs some of the tests under one runner, with no network but loopback. */
import { join } from "node:path";
import { TABSPEC } from "../apps/app.ts";
import { runCutOff } from "../cut_off.ts";
import { readJsonReport, type ReportedTest } from "../json_report.ts";
import { FOLDER } from "./workplace.ts";

/** By `file > title`. */
export type Verdicts = Record<string, Pick<ReportedTest, "status" | "line" | "message">>;

export const RUNNERS = { playwright: "node_modules/.bin/playwright", tabspec: TABSPEC };

const PIECE = { cwd: FOLDER, env: { PLAYWRIGHT_JSON_OUTPUT_NAME: "report.json" }, limitMs: 10 * 60_000 };

/** Some titles hold a function's source, which each runner's compiler lays out in its own way. */
function idOf(titles: string[]): string {
  return `tests/${titles.join(" > ")}`.replace(/\n\s*/g, "");
}

export async function runPiece(runner: keyof typeof RUNNERS, files: string[]): Promise<Verdicts> {
  await runCutOff([RUNNERS[runner], "test", "--workers=3", "--reporter=json", "--pass-with-no-tests", ...files], PIECE);
  const { tests, errors } = await readJsonReport(join(FOLDER, "report.json"));
  for (const error of errors) console.error(`Outside any test, under ${runner}: ${error}`);
  return Object.fromEntries(
    tests.map(({ titles, status, line, message }) => [idOf(titles), { status, line, message }]),
  );
}
