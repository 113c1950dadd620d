/**
 * Does `--affected` ever reuse a spec that an edit breaks? Each edit is made to the unedited source, and every spec that
 * would be reused is then really run. Results are saved as they come, so the benchmark can be stopped and taken up again.
 */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import type { RunRecord } from "../../src/evidence/record.ts";
import { type App, openProject, type Project, run, serve, tabspecJson } from "./app.ts";
import { type Edit, readSources, seededEdit } from "./seeded_edit.ts";
import { SOME_TESTS, SOURCE_FOLDERS, svgeditBundled } from "./svgedit.ts";

interface Result extends Pick<Edit, "kind" | "isOneFunction" | "path"> {
  seed: number;
  total: number;
  reused: number;
  /** Of the reused specs, those that fail when they are run. */
  wrong: string[];
  /** For a sample of the edits: whether one of the other specs fails. */
  breaks?: boolean;
}

const FILTER = ["--grep", SOME_TESTS];
const SAMPLE_EVERY = 5;

async function build({ folder }: Project): Promise<string> {
  await run(folder, "node_modules/.bin/vite", "build");
  const files = globSync("build/**/*.{js,css,html}", { cwd: folder, absolute: true }).sort();
  return files.reduce((hash, path) => hash.update(Deno.readFileSync(path)), createHash("sha256")).digest("hex");
}

async function failing(project: Project, ids: string[], ...flags: string[]): Promise<string[]> {
  if (!ids.length) return [];
  const { specs } = await tabspecJson(
    project,
    "run",
    "--grep",
    ids.map((id) => RegExp.escape(id.split(" > ").at(-1)!)).join("|"),
    ...flags,
  );
  return specs.filter(({ error }) => error).map(({ id }) => id);
}

async function judge(
  project: Project,
  isSampled: boolean,
): Promise<Pick<Result, "total" | "reused" | "wrong" | "breaks">> {
  const { specs } = await tabspecJson<Pick<RunRecord, "specs">>(project, "run", "--list", "--affected", ...FILTER);
  const idsOf = (isReused: boolean) => specs.filter(({ cached }) => cached === isReused).map(({ id }) => id);
  const [reused, others] = [idsOf(true), idsOf(false)];
  const breaks = isSampled && others.length
    ? (await failing(project, others.slice(-2), "--timeout", "6000")).length > 0
    : undefined;
  return { total: specs.length, reused: reused.length, wrong: await failing(project, reused), breaks };
}

function summarize(results: Result[]): void {
  const share = (some: Result[]) =>
    `${Math.round(100 * some.reduce((sum, { reused, total }) => sum + reused / total, 0) / some.length)}%`;
  const oneFunction = results.filter(({ isOneFunction }) => isOneFunction);
  const sampled = results.filter(({ breaks }) => breaks !== undefined);
  console.log(`${results.length} edits: ${share(results)} of specs skipped`);
  console.log(`${oneFunction.length} in one function: ${share(oneFunction)} skipped`);
  console.log(
    `${sampled.filter(({ breaks }) => breaks).length} of ${sampled.length} sampled edits broke a spec that ran`,
  );
  const wrong = results.filter(({ wrong }) => wrong.length);
  console.log(`${wrong.length} edits had a spec reused that fails`, ...wrong);
}

export async function edits(app: App, name: string, count: number): Promise<void> {
  const project = await openProject(app, name);
  const { folder } = project;
  const [log, undo] = [join(folder, "edits.jsonl"), join(folder, "undo.json")];
  const restore = () => {
    const { path, text } = JSON.parse(Deno.readTextFileSync(undo));
    Deno.writeTextFileSync(path, text);
    Deno.removeSync(undo);
  };
  if (existsSync(undo)) restore();
  const results: Result[] = existsSync(log)
    ? Deno.readTextFileSync(log).trim().split("\n").map((line) => JSON.parse(line))
    : [];
  await using _server = await serve(project);
  const unedited = app === svgeditBundled ? await build(project) : undefined;
  const { status, specs } = await tabspecJson(project, "run", "--affected", ...FILTER);
  if (status !== "passed") throw new Error("The specs do not pass before any edit");
  // An edit that reaches no browser would be skipped for nothing.
  const urls = specs.flatMap(({ responses }) => responses.map(({ url }) => url.split("?")[0]!));
  const isLoaded = (path: string) => urls.some((url) => path.endsWith(new URL(url).pathname.replace("/@fs", "")));
  const paths = globSync(SOURCE_FOLDERS.map((each) => `${each}/**/*.{js,css}`), { cwd: folder, absolute: true });
  const sources = readSources(
    paths.filter((path) => unedited ? !path.endsWith(".css") || path.endsWith("svgedit.css") : isLoaded(path)),
  );

  for (let seed = (results.at(-1)?.seed ?? 0) + 1; results.length < count; seed++) {
    const { text, ...edit } = seededEdit(sources, `${name} ${seed}`);
    Deno.writeTextFileSync(undo, JSON.stringify({ path: edit.path, text: sources.texts.get(edit.path) }));
    Deno.writeTextFileSync(edit.path, text);
    // A development server needs a moment to hear of the edit.
    const isFelt = unedited ? await build(project) !== unedited : await new Promise((go) => setTimeout(go, 300, true));
    if (isFelt) {
      results.push({ seed, ...edit, ...await judge(project, seed % SAMPLE_EVERY === 0) });
      Deno.writeTextFileSync(log, `${JSON.stringify(results.at(-1))}\n`, { append: true });
    }
    restore();
  }
  summarize(results);
}
