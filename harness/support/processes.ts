import assert from "node:assert/strict";
import { eventually } from "./expect.ts";

/** Running processes. Zombies are dead, and a container may have nothing that reaps them. */
function listProcesses() {
  const { stdout } = new Deno.Command("ps", {
    args: ["-axww", "-o", "pid=,ppid=,stat=,lstart=,args="],
    env: { LC_ALL: "C" },
  }).outputSync();
  return new TextDecoder().decode(stdout).trim().split("\n")
    .map((line) => line.match(/^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.{24})\s*(.*)$/))
    .filter((fields) => fields && !fields[3].startsWith("Z"))
    .map(([, pid, parent, state, started, command]) => ({
      pid: Number(pid),
      parent: Number(parent),
      running: state[0] === "R",
      started,
      command,
    }));
}

function below(pid, processes) {
  return processes.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...below(child.pid, processes)]);
}

/** An id alone may have passed to another process. */
const isSame = (one, other) => one.pid === other.pid && one.started === other.started;

/** `pid`, if this test started it, and everything that it started in turn. */
export function treeOf(pid) {
  const ours = below(Deno.pid, listProcesses());
  return [...ours.filter((process) => process.pid === pid), ...below(pid, ours)];
}

/** Everything that `pid` started, directly or not. */
export function descendantsOf(pid) {
  return treeOf(pid).filter((process) => process.pid !== pid);
}

/** The main process of the browser that the command `pid` launched. */
export function browserOf(pid) {
  const browser = descendantsOf(pid).findLast(({ command }) =>
    command.includes("--user-data-dir") && !command.includes("--type=")
  );
  assert(browser, "The run has no browser process");
  return browser;
}

/** Signals those of `processes`, as the functions above gave them, that are still there. */
export function signalAll(processes, name = "SIGKILL") {
  const living = listProcesses();
  for (const { pid } of processes.filter((known) => living.some((process) => isSame(known, process)))) {
    try {
      Deno.kill(pid, name);
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  }
}

/** Waits until `started` have ended, and with them any process that names the project's TMPDIR. */
export async function assertAllEnded(project, started) {
  const wasStarted = (process) => started.some((known) => isSame(known, process));
  const left = () => listProcesses().filter((process) => wasStarted(process) || process.command.includes(project.tmp));
  try {
    await eventually(() => assert.deepEqual(left(), []));
  } finally {
    // A leak fails this test; it should not also slow down the others.
    signalAll(started);
  }
}
