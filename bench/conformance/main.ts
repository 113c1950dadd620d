/**
 * `npm run bench:conformance -- <checkout> [--again <regexp>] [--failing]`: of Playwright's own tests that pass under
 * Playwright Test, how many pass under tabspec? Verdicts are saved piece by piece. See docs/benchmarks.md.
 *
 * With `--cmux-way repl|methods [--sample <count>] [--seed <text>]`, tests/page/ runs on the WebKit host instead.
 */
import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { globSync } from "tinyglobby";
import { type RUNNERS, runPiece, type Verdicts } from "./runners.ts";
import SET_ASIDE from "./set_aside.json" with { type: "json" };
import { FOLDER, prepare, TEST_FILES } from "./workplace.ts";

const PIECES = { files: 24, atOnce: 1 };
/** A host has one worker, which mostly waits. */
const PIECES_ON_HOST = { files: 4, atOnce: 4 };

function refuse(message: string): never {
  console.error(message);
  Deno.exit(2);
}

const { values: flags, positionals: [checkout] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    "again": { type: "string" },
    "failing": { type: "boolean" },
    "cmux-way": { type: "string" },
    "sample": { type: "string" },
    "seed": { type: "string", default: "1" },
  },
});
const { "cmux-way": way, sample, seed } = flags;
if (way !== undefined && way !== "repl" && way !== "methods") refuse("--cmux-way takes repl or methods");
if (sample !== undefined && !(way && /^[1-9]\d*$/.test(sample))) refuse("--sample takes a count, and needs --cmux-way");
if (!checkout || !existsSync(join(checkout, "tests/page"))) {
  refuse("Give the path of a checkout of microsoft/playwright, which has tests/page/");
}
await prepare(checkout);
const files = globSync(TEST_FILES, { cwd: FOLDER }).sort();
const fileOf = (id: string) => id.split(" > ")[0]!;

/**
 * @param dueIn What to run of each file that has been run before, given the verdicts so far.
 * @param firstIn What to run of each other file.
 */
async function verdictsOf(
  runner: keyof typeof RUNNERS,
  path: string,
  dueIn: (file: string, known: Verdicts) => string[],
  firstIn = (file: string) => [file],
  flagsFor = (_piece: string[]): string[] => [],
) {
  const pieces = runner === way ? PIECES_ON_HOST : PIECES;
  const { verdicts = {}, done = [] }: { verdicts?: Verdicts; done?: string[] } = existsSync(path)
    ? JSON.parse(await Deno.readTextFile(path))
    : {};
  const due = files.map((file) => ({ file, parts: done.includes(file) ? dueIn(file, verdicts) : firstIn(file) }))
    .filter(({ parts }) => parts.length);
  const groups = Map.groupBy(due, (_, index) => Math.floor(index / pieces.files)).values();
  await pLimit(pieces.atOnce).map(groups, async (now) => {
    const piece = now.flatMap(({ parts }) => parts);
    const found = await runPiece(runner, [...flagsFor(piece), ...piece]);
    for (const id of Object.keys(verdicts)) if (piece.includes(fileOf(id))) delete verdicts[id];
    Object.assign(verdicts, found);
    done.push(...now.map(({ file }) => file).filter((file) => !done.includes(file)));
    Deno.writeTextFileSync(path, JSON.stringify({ verdicts, done }, null, 1));
  });
  return verdicts;
}

const theirs = await verdictsOf("playwright", join(FOLDER, "verdicts-playwright.json"), () => []);
const isOfPages = (id: string) => id.startsWith("tests/page/");
const passing = Object.keys(theirs).filter((id) => theirs[id]!.status === "passed" && (!way || isOfPages(id)));
// The same seed gives the same tests to both ways, and a larger sample holds a smaller one.
const rank = (id: string) => hash("sha256", `${seed} ${id}`);
const chosen = sample ? passing.sort((a, b) => rank(a) < rank(b) ? -1 : 1).slice(0, Number(sample)) : passing;
const chosenIn = (file: string) => chosen.filter((id) => fileOf(id) === file);
const allIn = (file: string) => !way || chosenIn(file).length ? [file] : [];
/** Each runner lays out the source in a title in its own way, so the space after a bracket or a semicolon is not sure. */
const titlePattern = (id: string) =>
  `${
    id.split(" > ").slice(1).join(" ").split(/\s*([{};])\s*/).filter(Boolean).map((part) => RegExp.escape(part)).join(
      "\\s*",
    )
  }$`;
const narrowing = (piece: string[]) =>
  sample
    ? [`--grep=${[...new Set(piece.map((part) => part.split(":")[0]!))].flatMap(chosenIn).map(titlePattern).join("|")}`]
    : [];

const runner = way ?? "tabspec";
const oursPath = join(FOLDER, `verdicts-${runner}${sample ? `-${sample}-${encodeURIComponent(seed)}` : ""}.json`);
const ours = await verdictsOf(
  runner,
  oursPath,
  (file, known) => {
    if (flags.again === undefined ? !flags.failing : !new RegExp(flags.again).test(file)) return [];
    if (!flags.failing) return allIn(file);
    const failing = chosenIn(file).filter((id) => known[id]?.status !== "passed");
    return [...new Set(failing.map((id) => known[id]?.line ? `${file}:${known[id].line}` : file))];
  },
  allIn,
  narrowing,
);
// Some tests leave WebKit out themselves.
const judged = chosen.filter((id) => !way || ours[id]?.status !== "skipped");

function share(ids: string[]): string {
  const passed = ids.filter((id) => ours[id]?.status === "passed").length;
  return `${passed} of ${ids.length} (${(100 * passed / ids.length).toFixed(1)}%)`;
}

for (const [file, ids] of Map.groupBy(judged.sort(), fileOf)) console.log(`${file.padEnd(72)} ${share(ids)}`);
const ofPages = judged.filter(isOfPages);
console.log(`\ntests/page/: ${share(ofPages)}`);
const aside = new Set(
  Object.values(SET_ASIDE).flatMap(Object.entries<string[]>).flatMap(([file, titles]) =>
    titles.map((title) => `tests/page/${file} > ${title}`)
  ),
);
console.log(`The same, less those of set_aside.json: ${share(ofPages.filter((id) => !aside.has(id)))}`);
for (const id of aside) if (ours[id]?.status === "passed") console.log(`Set aside, but it passes: ${id}`);
if (way) console.log(`Not counted, since they skip themselves on WebKit: ${chosen.length - judged.length}`);
else console.log(`tests/library/browsercontext-*: ${share(judged.filter((id) => !isOfPages(id)))}`);
console.log(`Each verdict and message is in ${oursPath}`);
