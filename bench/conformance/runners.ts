/** Runs some of the tests under one runner, with no network but loopback. */
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { RunRecord } from "../../src/evidence/record.ts";
import { TABSPEC } from "../apps/app.ts";
import { FOLDER } from "./workplace.ts";

export interface Verdict {
  status: string;
  line?: number;
  message?: string;
}

/** By `file > title`. */
export type Verdicts = Record<string, Verdict>;

interface ReportedSuite {
  title: string;
  suites?: ReportedSuite[];
  specs: {
    title: string;
    tests: { status: string; expectedStatus: string; results: { error?: { message?: string } }[] }[];
  }[];
}

const PIECE_MS = 10 * 60_000;

/** Some tests name real hosts. In a namespace of their own, they reach none. */
async function runCutOff(...command: string[]): Promise<void> {
  const { code, stderr } = await new Deno.Command("unshare", {
    args: ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command],
    cwd: FOLDER,
    env: { CI: "", PLAYWRIGHT_JSON_OUTPUT_NAME: "report.json", no_proxy: "*" },
    signal: AbortSignal.timeout(PIECE_MS),
    stdout: "null",
  }).output();
  if (code > 1) throw new Error(`${command[0]} hung or crashed (${code}): ${new TextDecoder().decode(stderr)}`);
}

function verdictsIn({ title, suites = [], specs }: ReportedSuite, above: string): [string, Verdict][] {
  return [
    ...specs.map(({ title: own, tests: [test] }): [string, Verdict] => {
      const status = test!.status === "expected" ? "passed" : test!.status === "skipped" ? "skipped" : "failed";
      const message = test!.results[0]?.error?.message;
      return [`${above}${title} > ${own}`, { status, message: message && stripVTControlCharacters(message) }];
    }),
    ...suites.flatMap((inner) => verdictsIn(inner, title && inner.title ? `${above}${title} > ` : above + title)),
  ];
}

async function underPlaywright(files: string[]): Promise<Verdicts> {
  await runCutOff(
    "node_modules/.bin/playwright",
    "test",
    "--workers=3",
    "--reporter=json",
    "--pass-with-no-tests",
    ...files,
  );
  const { suites } = JSON.parse(await Deno.readTextFile(join(FOLDER, "report.json"))) as { suites: ReportedSuite[] };
  return Object.fromEntries(suites.flatMap((suite) => verdictsIn(suite, "tests/")));
}

async function underTabspec(files: string[]): Promise<Verdicts> {
  await runCutOff(TABSPEC, "run", "--workers=4", "--out=run", ...files);
  const { specs } = JSON.parse(await Deno.readTextFile(join(FOLDER, "run/run.json"))) as RunRecord;
  return Object.fromEntries(specs.map(({ id, status, line, error }) => [id, {
    status,
    line,
    message: error && `${error.message}\n${error.codeFrame?.split("\n").find((each) => each.startsWith(">")) ?? ""}`,
  }]));
}

export const RUNNERS = { playwright: underPlaywright, tabspec: underTabspec };
