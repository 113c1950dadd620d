/** Runs some of the tests under one runner, with no network but loopback. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { TABSPEC } from "../apps/app.ts";
import { runCutOff } from "../cut_off.ts";
import { readJsonReport, type ReportedTest } from "../json_report.ts";
import { FOLDER, WEBKIT_CONFIG } from "./workplace.ts";

/** By `file > title`. */
export type Verdicts = Record<string, Pick<ReportedTest, "status" | "line" | "message">>;

/** The host starts inside the runner's own network. It gets one worker, since WebKitGTK's views share a selection. */
const onHost = (way: string) => [
  ...[Deno.execPath(), "run", "--allow-all", "--no-check", fileURLToPath(new URL("on_host.ts", import.meta.url))],
  ...["test", "--workers=1", `--config=${WEBKIT_CONFIG}`, `--cmux-way=${way}`],
];

export const RUNNERS = {
  playwright: ["node_modules/.bin/playwright", "test", "--workers=3"],
  tabspec: [TABSPEC, "test", "--workers=3"],
  repl: onHost("repl"),
  methods: onHost("methods"),
};

const PIECE_LIMIT_MS = 30 * 60_000;

/** Some titles hold a function's source, which each runner's compiler lays out in its own way. */
function idOf(titles: string[]): string {
  return `tests/${titles.join(" > ")}`.replace(/\n\s*/g, "");
}

export async function runPiece(runner: keyof typeof RUNNERS, filters: string[]): Promise<Verdicts> {
  const own = await Deno.makeTempDir();
  const report = join(own, "report.json");
  const flags = ["--reporter=json", "--pass-with-no-tests", `--output=${join(own, "results")}`];
  await runCutOff([...RUNNERS[runner], ...flags, ...filters], {
    cwd: FOLDER,
    env: { PLAYWRIGHT_JSON_OUTPUT_NAME: report },
    limitMs: PIECE_LIMIT_MS,
  });
  const { tests, errors } = await readJsonReport(report);
  await Deno.remove(own, { recursive: true });
  for (const error of errors) console.error(`Outside any test, under ${runner}: ${error}`);
  return Object.fromEntries(
    tests.map(({ titles, status, line, message }) => [idOf(titles), { status, line, message }]),
  );
}
