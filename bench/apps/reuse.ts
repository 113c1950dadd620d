/** What `--cache` saves behind a running server, and what recording coverage costs. */
import type { RunRecord } from "../../src/evidence/record.ts";
import { writeFiles } from "../project.ts";
import { type Contender, measure, median } from "../measure.ts";
import { type App, openProject, run, serve, TABSPEC, tabspecJson } from "./app.ts";
import { gitea } from "./gitea.ts";

const ROUNDS = 3;

async function compare(folder: string, contenders: Contender[]): Promise<[number, number]> {
  const results = await measure(folder, contenders, ROUNDS);
  for (const { name, seconds, workers } of results) {
    console.log(`${name}: ${median(seconds).toFixed(2)} s${workers ? ` with ${workers} workers` : ""}`);
  }
  return results.map(({ seconds }) => median(seconds)) as [number, number];
}

/** The floor: the server's own time for the requests that must be asked again. */
function curlFor({ specs }: RunRecord, folder: string): Contender {
  const urls = new Set(specs.flatMap(({ responses }) => responses.map(({ url }) => url)));
  writeFiles(folder, { "urls.txt": [...urls].map((url) => `url = "${url}"\noutput = "/dev/null"\n`).join("") });
  return {
    name: `curl, for those ${urls.size} URLs`,
    command: () => ["curl", "-sZ", "--parallel-immediate", "--parallel-max", "8", "-K", "urls.txt"],
  };
}

/** @param filter Chooses specs that only read. */
export async function reuse(app: App, name: string, filter: string[]): Promise<void> {
  const project = await openProject(app, name);
  await using _server = await serve(project);
  // Static files need no rules.
  if (app === gitea) await run(project.folder, TABSPEC, "stabilize", "--write", ...filter);
  const first = await tabspecJson(project, "run", "--cache", ...filter);
  const [theirs, ours] = await compare(project.folder, [{
    name: "Playwright Test",
    command: (workers) => ["node_modules/.bin/playwright", "test", ...filter, `--workers=${workers}`],
    choices: [2, 3],
    says: new RegExp(`${first.specs.length} passed`),
  }, {
    name: "tabspec run --cache",
    command: () => [TABSPEC, "run", "--cache", ...filter],
    says: new RegExp(`${first.specs.length} cached`),
  }, curlFor(first, project.folder)]);
  console.log(`${(theirs / ours).toFixed(1)} times as fast`);
}

export async function coverageCost(app: App, name: string, filter: string[]): Promise<void> {
  const project = await openProject(app, name);
  await using _server = await serve(project);
  const fromScratch = (...flags: string[]): Contender => ({
    name: ["tabspec run", ...flags].join(" "),
    command: () => ["sh", "-c", 'rm -rf .tabspec/cache && exec "$@"', "sh", TABSPEC, "run", ...flags, ...filter],
  });
  const [without, recording] = await compare(project.folder, [fromScratch(), fromScratch("--affected")]);
  console.log(`${Math.round(100 * (recording / without - 1))}% more time, storing the results included`);
}
