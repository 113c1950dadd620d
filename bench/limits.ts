/** `npm run bench:limits [-- dimensions…]`: does the cost grow faster than the work? See docs/benchmarks.md. */
import { cpus } from "node:os";
import { join } from "node:path";
import { parseFlags } from "../src/cli/flags.ts";
import { type Command, type Dimension, DIMENSIONS, SECRET } from "./limits_dimensions.ts";
import { type Usage, usageOf } from "./limits_usage.ts";
import { writeFiles } from "./project.ts";
import { ROOT } from "./site.ts";

const COMMAND = {
  usage: "bench:limits [dimensions…]",
  summary: `Measures growth with size. The dimensions are ${Object.keys(DIMENSIONS).join(", ")}.`,
  example: "npm run bench:limits -- steps replay",
  flags: { rounds: { value: "<n>", help: "Runs at each size, of which the cheapest counts (default 3)" } },
} as const;

const FACTORS = [0, 1, 10, 100];
/** Two empty runs differ by about this much, so less is no basis for a ratio. */
const NOISE: Usage = { cpuSeconds: 0.1, peakMiB: 10 };
const BASE_FILES = { "tabspec.json": '{ "site": "site" }', "site/index.html": "<title>Home</title>" };

function start(cwd: string, args: string[], stdin: "null" | "piped" = "null"): Deno.ChildProcess {
  const env = { CI: "", NO_COLOR: "1", [SECRET.name]: SECRET.value };
  const options = { args, cwd, env, stdin, stdout: "piped", stderr: "piped" } as const;
  return new Deno.Command(`${ROOT}dist/tabspec.js`, options).spawn();
}

async function measure(cwd: string, { args, stdin, exitCode = 0 }: Command, beside: number[] = []): Promise<Usage> {
  const child = start(cwd, args[0] === "run" ? [...args, "--timeout", "600000"] : args, stdin ? "piped" : "null");
  const ending = child.output();
  const fed = stdin && Deno.open(join(cwd, stdin)).then((file) => file.readable.pipeTo(child.stdin));
  const usage = await usageOf([child.pid, ...beside], Promise.all([ending, fed]));
  const { code, stdout, stderr } = await ending;
  if (code === exitCode) return usage;
  throw new Error(`tabspec ${args.join(" ")} exited with ${code}:\n${await new Blob([stdout, stderr]).text()}`);
}

/** The host is new each time, and counts too. */
async function measureOnCmux(cwd: string): Promise<Usage> {
  const socket = join(cwd, "cmux.sock");
  await using host = start(cwd, ["cmux-host", "--socket", socket]);
  if ((await host.stdout.getReader().read()).done) throw new Error(`No cmux host: ${await host.stderr.text()}`);
  return await measure(cwd, { args: ["run", "--driver", "cmux", "--cmux-socket", socket] }, [host.pid]);
}

/** For each row of a dimension, what it spends at each of the factors. */
async function measureRows(name: string, dimension: Dimension, rounds: number): Promise<Map<string, Usage[]>> {
  const { usual, files, prepare = [], commands = { [name]: { args: ["run"] } }, onCmux } = dimension;
  const rows = new Map<string, Usage[]>();
  for (const factor of FACTORS) {
    const cwd = Deno.makeTempDirSync({ prefix: "bench-" });
    const note = async (row: string, run: () => Promise<Usage>) => {
      const all: Usage[] = [];
      while (all.length < rounds) all.push(await run());
      const least = (key: keyof Usage) => Math.min(...all.map((usage) => usage[key]));
      rows.set(row, [...rows.get(row) ?? [], { cpuSeconds: least("cpuSeconds"), peakMiB: least("peakMiB") }]);
    };
    try {
      writeFiles(cwd, { ...BASE_FILES, ...files(usual * factor) });
      for (const args of prepare) await measure(cwd, { args });
      for (const [row, command] of Object.entries(commands)) await note(row, () => measure(cwd, command));
      if (onCmux) await note(`${name}, on cmux`, () => measureOnCmux(cwd));
    } finally {
      Deno.removeSync(cwd, { recursive: true });
    }
  }
  return rows;
}

/** The net cost at each size, and the ratio of each to the one before. */
function growth([empty, ...sized]: Usage[], key: keyof Usage, digits: number): string[] {
  const net = sized.map((usage) => Math.max(0, usage[key] - empty![key]));
  const ratios = net.slice(1).map((cost, i) => net[i]! < NOISE[key] ? "–" : (cost / net[i]!).toFixed(1));
  return [net.map((cost) => cost.toFixed(digits)).join(", "), ratios.join(", ")];
}

const printRow = (cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

const { flags, positionals } = parseFlags(COMMAND, Deno.args);
const rounds = Number(flags.rounds ?? 3);
const unknown = positionals.find((name) => !Object.hasOwn(DIMENSIONS, name));
if (unknown) throw new Error(`There is no dimension "${unknown}": choose from ${Object.keys(DIMENSIONS).join(", ")}`);
if (!(rounds >= 1)) throw new Error("--rounds takes a number from 1 up");
if (Deno.build.os !== "linux") throw new Error("This benchmark reads /proc, and so needs Linux");

console.log(`${cpus().length} × ${cpus()[0]?.model}. Net of an empty run, at 1, 10 and 100 times the usual size.\n`);
const head = ["What", "Usual size", "CPU, s", "Ratios", "Memory, MiB", "Ratios"];
[head, head.map(() => "---")].forEach(printRow);
for (const name of positionals.length ? positionals : Object.keys(DIMENSIONS)) {
  const dimension = DIMENSIONS[name]!;
  for (const [row, usages] of await measureRows(name, dimension, rounds)) {
    const size = `${dimension.usual} ${dimension.unit}`;
    printRow([row, size, ...growth(usages, "cpuSeconds", 2), ...growth(usages, "peakMiB", 0)]);
  }
}
