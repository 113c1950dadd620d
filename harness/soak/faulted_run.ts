/** One `tabspec run`, with its faults fired as its specs reach the witness. */
import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { cli, startCli } from "../support/cli.ts";
import { descendantsOf } from "../support/processes.ts";
import { readRunFolder } from "../support/run_folder.ts";
import { FAULTS } from "./faults.ts";

/** WebKitGTK aborts if a web process dies as it starts, so a killed tab may take the engine with it. */
const ENGINE_GAVE_UP = /readPIDFromPeer/;

/** The mark that the list reporter has given a spec so far, if any. */
export function markOf({ id }, stdout) {
  return new RegExp(`^\\s*(\\S+) +${RegExp.escape(id)}( |$)`, "m").exec(stdout)?.[1];
}

/** The specs that a fault may have hit, now that it is over. `ended` had been reported before it began. */
function reachOf({ kind }, { specs, victim, ended, visits, workers, stdout }) {
  const { reaches } = FAULTS[kind];
  if (reaches === "nothing") return [];
  if (reaches === "victim") return [victim];
  const begun = specs.filter((spec) => markOf(spec, stdout) || visits.some(({ name }) => name === spec.name));
  // Files start in order, and each worker may be on one that has not shown itself yet.
  const frontier = reaches === "rest" ? Infinity : Math.max(...begun.map(({ index }) => index)) + workers;
  return specs.filter((spec) => spec.index <= frontier && !ended.includes(spec));
}

export async function faultedRun({ project, witness, cmux, disk, timeoutMs }, round, out) {
  const { files, workers, usesCache } = round;
  const specs = files.flatMap((file) => file.specs);
  const visits = witness.visits = [];
  const args = [
    ...["run", ...files.map(({ path }) => path), "--out", out, "--site", "site", "--workers", `${workers}`],
    round.mode,
    ...["--timeout", `${timeoutMs}`, "--action-timeout", `${timeoutMs}`],
    ...cmux ? ["--driver", "cmux"] : [],
    ...usesCache ? ["--cache"] : [],
  ];
  const live = startCli(project, args, { env: cmux?.env, wrap: disk?.wrap });
  const [waiting, fired, started, strikes, atNextSpec] = [[...round.faults], [], [], [], []];
  let isOver = false;

  const strike = (fault, victim, drop) => {
    if (isOver) return;
    started.push(...descendantsOf(live.livePid()), ...cmux ? descendantsOf(cmux.host.livePid()) : []);
    const ended = specs.filter((spec) => markOf(spec, live.seen.stdout));
    const note = () => {
      const entry = { ...fault, victim, reach: [] };
      fired.push(entry);
      // Requests and output that came while we were busy are taken in first.
      strikes.push(
        delay(1).then(() => entry.reach = reachOf(fault, { specs, victim, ended, visits, workers, ...live.seen })),
      );
    };
    const scene = { live, cmux, disk, drop, note, atNextSpec: (work) => atNextSpec.push(work) };
    if (FAULTS[fault.kind].strike(scene, fault) !== false) note();
  };
  witness.onVisit = ({ name, station }, drop) => {
    if (station === "page") atNextSpec.splice(0).forEach((work) => work());
    const victim = specs.find((spec) => spec.name === name);
    const [fault] = waiting;
    if (!fault || victim.index < fault.from || station !== fault.station) return;
    waiting.shift();
    if (fault.lagMs === undefined) strike(fault, victim, drop);
    else strikes.push(delay(fault.lagMs).then(() => strike(fault, victim)));
  };

  const result = await live.done;
  isOver = true;
  await Promise.all(strikes);
  if (ENGINE_GAVE_UP.test(cmux?.host.seen.stderr ?? "")) {
    const last = fired.findLast(({ kind }) => kind === "tab");
    if (last) fired.push({ ...last, kind: "engine", reach: specs.slice(specs.indexOf(last.reach[0])) });
  }
  cmux?.mend();
  disk?.free();
  const record = existsSync(`${out}/run.json`) ? readRunFolder(out).record : undefined;
  const verification = existsSync(out) ? await cli(project, ["verify", out]) : undefined;
  return { ...result, specs, visits, fired, started, record, verification };
}
