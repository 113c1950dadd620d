/** `npm run soak`: runs specs under faults until enough have run, and exits with 1 if an invariant broke. */
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import * as z from "zod";
import { canMountPrivately, DISKS, IN_NAMESPACE, UNSHARE } from "./disk.ts";
import { markOf } from "./faulted_run.ts";
import { FAULTS } from "./faults.ts";
import { recordOf } from "./invariants.ts";
import { planRounds, TARGETS } from "./plan.ts";
import { playRound } from "./round.ts";

const USAGE = `Usage: npm run soak -- [--seed 1] [--specs 1000] [--files-per-run 15] [--round <number>] [--steady]
  [--targets ${TARGETS}] [--disk tmpfs|rlimit] [--timeout 100000]`;

const count = (least) => z.coerce.number().int().min(least);
const FLAGS = z.object({
  "seed": count(0).default(1),
  "specs": count(1).default(1000),
  "files-per-run": count(4).default(15),
  "round": count(0).optional(),
  "steady": z.boolean().default(false),
  "targets": z.string().transform((list) => list.split(",")).pipe(z.array(z.enum(TARGETS))).default(TARGETS),
  "disk": z.enum(Object.keys(DISKS)).optional(),
  "timeout": count(1).default(100_000),
});

function refuse(reason) {
  console.error(`${reason}\n${USAGE}`);
  Deno.exit(2);
}

function readFlags() {
  const options = Object.fromEntries(
    Object.keys(FLAGS.shape).map((name) => [name, { type: name === "steady" ? "boolean" : "string" }]),
  );
  try {
    return FLAGS.parse(parseArgs({ args: Deno.args, options }).values);
  } catch (error) {
    refuse(error instanceof z.ZodError ? z.prettifyError(error) : error.message);
  }
}

/** Starts over in a mount namespace of its own, where it can. */
function chooseDisk(asked) {
  if (Deno.env.has(IN_NAMESPACE)) return "tmpfs";
  if (asked === "rlimit") return asked;
  if (!canMountPrivately()) return asked ? refuse("Cannot use a tmpfs: this user may not mount one") : "rlimit";
  const again = [...UNSHARE, Deno.execPath(), "run", "--allow-all", import.meta.filename, ...Deno.args];
  const env = { ...Deno.env.toObject(), [IN_NAMESPACE]: "1" };
  Deno.exit(spawnSync("unshare", again, { stdio: "inherit", env }).status ?? 1);
}

function tally(names, all = []) {
  const counts = Object.fromEntries(all.map((name) => [name, 0]));
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return Object.entries(counts).map(([name, number]) => `${name} ${number}`).join(", ");
}

/** Specs that a run never got to do not count. */
function outcomesOf(run) {
  return run.specs.filter((spec) => markOf(spec, run.stdout) || run.visits.some(({ name }) => name === spec.name))
    .map((spec) => recordOf(run, spec))
    .map((record) => record?.cached ? "cached" : record?.status ?? "unrecorded");
}

const flags = readFlags();
if (Deno.build.os !== "linux") refuse("The soak needs Linux");
const disk = chooseDisk(flags.disk);
console.log(`Seed ${flags.seed}. A full disk is ${disk === "tmpfs" ? "a private tmpfs" : "a limit on file size"}.`);

const seen = { targets: [], outcomes: [], again: [], faults: [], folders: [], violations: [] };
for (const round of planRounds({ ...flags, filesPerRun: flags["files-per-run"] })) {
  if (round.number < flags.round) continue;
  const { runs, violations } = await playRound(round, { disk, timeoutMs: flags.timeout });
  const [first, ...later] = runs;
  const outcomes = outcomesOf(first);
  seen.outcomes.push(...outcomes);
  seen.targets.push(...outcomes.map(() => round.target));
  seen.again.push(...later.flatMap(outcomesOf));
  seen.faults.push(...first.fired.map(({ kind }) => kind));
  seen.folders.push(...runs.map(({ record, verification }) => record ? "whole" : verification ? "incomplete" : "none"));
  seen.violations.push(...violations);
  const faults = first.fired.map(({ kind, victim, station }) => `${kind} at ${victim.name}/${station}`).join(", ");
  console.log(
    `Round ${round.number}, ${round.target} ${round.mode} x${round.workers}: ${faults}; exit ${
      first.signal ?? first.code
    }`,
  );
  for (const violation of violations) console.log(`  VIOLATION ${violation.trim().replaceAll("\n", "\n    ")}`);
  if (flags.round !== undefined || !outcomes.length || seen.outcomes.length >= flags.specs) break;
}

console.log(`
Specs       ${seen.outcomes.length}: ${tally(seen.targets)}
Outcomes    ${tally(seen.outcomes)}
Run again   ${seen.again.length}: ${tally(seen.again, ["cached"])}
Faults      ${seen.faults.length}: ${tally(seen.faults, Object.keys(FAULTS))}
Run folders ${seen.folders.length}: ${tally(seen.folders)}
Seconds     ${Math.round(performance.now() / 1000)}
Violations  ${seen.violations.length}`);
Deno.exit(seen.violations.length ? 1 : 0);
