/** How many digests do ten live runs have after `stabilize`, and ten replays with no rule at all? */
import { type App, openProject, type Project, TABSPEC, tabspecJson } from "./app.ts";

const RUNS = 10;

async function count(project: Project, what: string, args: string[]): Promise<void> {
  const digests = new Set<string>();
  let failed = 0;
  for (let i = 0; i < RUNS; i++) {
    const { digest, status } = await tabspecJson(project, "run", "--out", `runs/${what}-${i}`, ...args);
    digests.add(digest);
    if (status !== "passed") failed++;
  }
  console.log(`${RUNS} runs, ${what}: ${digests.size} digest(s), ${failed} failed`);
}

export async function steady(app: App, name: string, filter: string[]): Promise<void> {
  const project = await openProject(app, name);
  await tabspecJson(project, "run", "--record", "recordings", ...filter);
  await count(project, "replayed", ["--replay", "recordings", ...filter]);
  await new Deno.Command(TABSPEC, { args: ["stabilize", "--write", ...filter], cwd: project.folder }).spawn().status;
  await count(project, "live", filter);
}
