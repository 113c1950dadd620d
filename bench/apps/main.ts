/** `npm run bench:app -- <benchmark> <application>`. See docs/benchmarks.md. */
import { type App, openProject } from "./app.ts";
import { edits } from "./edits.ts";
import { gitea } from "./gitea.ts";
import { coverageCost, reuse } from "./reuse.ts";
import { steady } from "./steady.ts";
import { SOME_TESTS, svgeditBundled, svgeditDev } from "./svgedit.ts";

const APPS: Record<string, App> = { gitea, "svgedit": svgeditBundled, "svgedit-dev": svgeditDev };

const [benchmark = "", name = "", count = "100"] = Deno.args;
const app = APPS[name]!;
const filter = app === gitea ? [] : ["--grep", SOME_TESTS];
const BENCHMARKS: Record<string, { apps: string[]; run(): Promise<void> }> = {
  install: { apps: Object.keys(APPS), run: async () => console.log((await openProject(app, name)).folder) },
  steady: { apps: Object.keys(APPS), run: () => steady(app, name, filter) },
  coverage: { apps: Object.keys(APPS), run: () => coverageCost(app, name, filter) },
  reuse: { apps: ["gitea", "svgedit"], run: () => reuse(app, name, app === gitea ? ["specs/browse.spec.js"] : []) },
  edits: { apps: ["svgedit", "svgedit-dev"], run: () => edits(app, name, Number(count)) },
};

if (!BENCHMARKS[benchmark]?.apps.includes(name)) {
  const usages = Object.entries(BENCHMARKS).map(([each, { apps }]) => `  ${each} ${apps.join(" | ")}`);
  console.error(`Usage: npm run bench:app -- <benchmark> <application>\n${usages.join("\n")}`);
  Deno.exit(2);
}
await BENCHMARKS[benchmark]!.run();
