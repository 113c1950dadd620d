/** A round: a workspace, a run with faults, a calm run on the cache that it left, and a search for leftovers. */
import assert from "node:assert/strict";
import { eventually } from "../support/expect.ts";
import { assertAllEnded, descendantsOf } from "../support/processes.ts";
import { createProject } from "../support/project.ts";
import { startCmux } from "./cmux.ts";
import { DISKS } from "./disk.ts";
import { faultedRun } from "./faulted_run.ts";
import { judgeRun } from "./invariants.ts";
import { workspaceFor } from "./shop.ts";
import { startWitness } from "./witness.ts";

/** This finds a process that was started and orphaned between two looks at the process tree. */
function processesWorkingIn(folder) {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
    try {
      return Deno.readLinkSync(`/proc/${name}/cwd`) === folder ? [Deno.readTextFileSync(`/proc/${name}/cmdline`)] : [];
    } catch {
      return [];
    }
  });
}

async function assertNothingLeft(project, started) {
  await assertAllEnded(project, started);
  await eventually(() => assert.deepEqual(processesWorkingIn(project.root), []));
  await eventually(() => assert.deepEqual([...Deno.readDirSync(project.tmp)].map(({ name }) => name), []));
}

export async function playRound(round, options) {
  const violations = [];
  const check = (what, work) => work.catch((error) => violations.push(`${what}: ${error.message}`));
  using witness = await startWitness();
  using project = createProject();
  using disk = round.faults.some(({ kind }) => kind === "disk") ? DISKS[options.disk](project) : undefined;
  project.write(workspaceFor(round.files, witness.origin));
  await using cmux = round.target === "headless" ? undefined : await startCmux(round.target.replace("-host", ""));
  const stage = { project, witness, cmux, disk, timeoutMs: options.timeoutMs };

  const first = await faultedRun(stage, round, project.out);
  const runs = [first];
  const hasFired = (...kinds) => first.fired.some(({ kind }) => kinds.includes(kind));
  violations.push(...judgeRun(first));
  if (!first.fired.length) violations.push(`No fault fired: ${first.output}`);
  const hostsOwn = cmux ? descendantsOf(cmux.host.livePid()) : [];
  const isOfHost = ({ pid }) => hostsOwn.some((process) => process.pid === pid);
  await check("The run left something", assertNothingLeft(project, first.started.filter((each) => !isOfHost(each))));

  const isHostUp = !hasFired("host", "engine");
  if (cmux && isHostUp && !hasFired("SIGKILL") && !cmux.hasLostSurface) {
    await check("The run left something in cmux", cmux.look().then((now) => assert.deepEqual(now, cmux.before)));
  }
  if (round.usesCache && isHostUp) {
    const files = round.files.filter(({ isOffline, specs }) => isOffline || specs.includes(first.fired[0]?.victim));
    runs.push(await faultedRun(stage, { ...round, files, faults: [] }, `${project.out}-again`));
    violations.push(...judgeRun(runs[1], first).map((objection) => `On the cache afterwards: ${objection}`));
  }
  if (cmux) {
    await cmux.host[Symbol.asyncDispose]();
    await check("The host left something", assertNothingLeft(cmux.project, [...first.started, ...hostsOwn]));
  }
  return { runs, violations };
}
