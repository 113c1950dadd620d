/**
 * `npm run bench:conformance -- <checkout> [--again <regexp>] [--failing]`: of Playwright's own tests that pass under
 * Playwright Test, how many pass under tabspec? Verdicts are saved piece by piece. See docs/benchmarks.md.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import { type RUNNERS, runPiece, type Verdicts } from "./runners.ts";
import SET_ASIDE from "./set_aside.json" with { type: "json" };
import { FOLDER, prepare, TEST_FILES } from "./workplace.ts";

const FILES_PER_PIECE = 24;

const { values: flags, positionals: [checkout] } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: { again: { type: "string" }, failing: { type: "boolean" } },
});
if (!checkout || !existsSync(join(checkout, "tests/page"))) {
  console.error("Give the path of a checkout of microsoft/playwright, which has tests/page/");
  Deno.exit(2);
}
await prepare(checkout);
const files = globSync(TEST_FILES, { cwd: FOLDER }).sort();
const fileOf = (id: string) => id.split(" > ")[0]!;

/** @param dueIn What to run of each file, given the verdicts so far. */
async function verdictsOf(runner: keyof typeof RUNNERS, dueIn: (file: string, known: Verdicts) => string[]) {
  const path = join(FOLDER, `verdicts-${runner}.json`);
  const { verdicts = {}, done = [] }: { verdicts?: Verdicts; done?: string[] } = existsSync(path)
    ? JSON.parse(await Deno.readTextFile(path))
    : {};
  const due = files.map((file) => done.includes(file) ? dueIn(file, verdicts) : [file]).filter(({ length }) => length);
  for (let at = 0; at < due.length; at += FILES_PER_PIECE) {
    const piece = due.slice(at, at + FILES_PER_PIECE).flat();
    const found = await runPiece(runner, piece);
    for (const id of Object.keys(verdicts)) if (piece.includes(fileOf(id))) delete verdicts[id];
    Object.assign(verdicts, found);
    done.push(...piece.filter((file) => files.includes(file) && !done.includes(file)));
    await Deno.writeTextFile(path, JSON.stringify({ verdicts, done }, null, 1));
  }
  return verdicts;
}

const theirs = await verdictsOf("playwright", () => []);
const judged = Object.keys(theirs).filter((id) => theirs[id]!.status === "passed");
const ours = await verdictsOf("tabspec", (file, known) => {
  if (flags.again === undefined ? !flags.failing : !new RegExp(flags.again).test(file)) return [];
  if (!flags.failing) return [file];
  const failing = judged.filter((id) => fileOf(id) === file && known[id]?.status !== "passed");
  return [...new Set(failing.map((id) => known[id]?.line ? `${file}:${known[id].line}` : file))];
});

function share(ids: string[]): string {
  const passed = ids.filter((id) => ours[id]?.status === "passed").length;
  return `${passed} of ${ids.length} (${(100 * passed / ids.length).toFixed(1)}%)`;
}

for (const [file, ids] of Map.groupBy(judged.sort(), fileOf)) console.log(`${file.padEnd(72)} ${share(ids)}`);
const ofPages = judged.filter((id) => id.startsWith("tests/page/"));
console.log(`\ntests/page/: ${share(ofPages)}`);
const aside = new Set(
  Object.values(SET_ASIDE).flatMap(Object.entries<string[]>).flatMap(([file, titles]) =>
    titles.map((title) => `tests/page/${file} > ${title}`)
  ),
);
console.log(`The same, less those of set_aside.json: ${share(ofPages.filter((id) => !aside.has(id)))}`);
for (const id of aside) if (ours[id]?.status === "passed") console.log(`Set aside, but it passes: ${id}`);
console.log(`tests/library/browsercontext-*: ${share(judged.filter((id) => !ofPages.includes(id)))}`);
console.log(`Each verdict and message is in ${join(FOLDER, "verdicts-tabspec.json")}`);
