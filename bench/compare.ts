/** `npm run bench [-- --rounds n] [cases…]`: tabspec against its peers, in one run. docs/benchmarks.md has the method. */
import { cpus, totalmem } from "node:os";
import { parseFlags } from "../src/cli/flags.ts";
import { findBrowser } from "../src/install/find_browser.ts";
import { casesFor } from "./cases.ts";
import { measure, median, type Result } from "./measure.ts";
import { installProject, writeFiles } from "./project.ts";
import { serveBenchSite } from "./site.ts";

const COMMAND = {
  usage: "bench [cases…]",
  summary: "Compares tabspec with its peers.",
  example: "npm run bench -- form cold",
  flags: { rounds: { value: "<n>", help: "Timed runs of each contender (default 3)" } },
} as const;

function table(results: Result[]): string {
  const rows = results.map(({ name, workers, seconds, peakMiB, outputBytes }) => [
    name,
    workers ?? "default",
    `${median(seconds).toFixed(2)} s`,
    `${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)}`,
    `${(median(results[0]!.seconds) / median(seconds)).toPrecision(3)} ×`,
    `${Math.round(peakMiB)} MiB`,
    ...outputBytes === undefined ? [] : [`${Math.round(outputBytes / 1024)} KiB`],
  ]);
  const head = ["", "Workers", "Median", "Range", "Speed", "Peak memory", ...results[0]?.outputBytes ? ["Folder"] : []];
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

const { flags, positionals } = parseFlags(COMMAND, Deno.args);
const { path: browser } = await findBrowser({ headed: false });
await using site = serveBenchSite();
const cases = casesFor(browser, site.url);
const unknown = positionals.find((name) => !Object.hasOwn(cases, name));
if (unknown) throw new Error(`There is no case "${unknown}": choose from ${Object.keys(cases).join(", ")}`);

const folder = Deno.makeTempDirSync({ prefix: "bench-" });
try {
  await installProject(folder, site.url, browser);
  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, ${Deno.build.os}`);
  for (const name of positionals.length ? positionals : Object.keys(cases)) {
    const { title, files, prepare, contenders, roundFactor = 1 } = cases[name]!;
    writeFiles(folder, files);
    for (const args of prepare ?? []) {
      await new Deno.Command(`${folder}/${args[0]}`, { args: args.slice(1), cwd: folder }).output();
    }
    const results = await measure(folder, contenders, Math.ceil(Number(flags.rounds ?? 3) * roundFactor));
    console.log(`\n${title}\n\n${table(results)}`);
  }
} finally {
  Deno.removeSync(folder, { recursive: true });
}
