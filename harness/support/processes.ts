import assert from "node:assert/strict";
import { eventually } from "./expect.ts";

/** Running processes. Zombies are dead, and a container may have nothing that reaps them. */
function listProcesses() {
  const { stdout } = new Deno.Command("ps", { args: ["-axww", "-o", "pid=,ppid=,stat=,args="] }).outputSync();
  return new TextDecoder().decode(stdout).trim().split("\n")
    .map((line) => line.match(/^\s*(\d+)\s+(\d+)\s+(\S+)\s*(.*)$/))
    .filter((fields) => fields && !fields[3].startsWith("Z"))
    .map(([, pid, parent, state, command]) => ({
      pid: Number(pid),
      parent: Number(parent),
      running: state[0] === "R",
      command,
    }));
}

/** Everything that `pid` started, directly or not. */
export function descendantsOf(pid, processes = listProcesses()) {
  return processes.filter(({ parent }) => parent === pid)
    .flatMap((child) => [child, ...descendantsOf(child.pid, processes)]);
}

/** The main process of the browser that the command `pid` launched. */
export function browserOf(pid) {
  const browser = descendantsOf(pid).findLast(({ command }) =>
    command.includes("--user-data-dir") && !command.includes("--type=")
  );
  assert(browser, "The run has no browser process");
  return browser;
}

/** Kills a process that a test's own run started, if it is still there. */
export function kill({ pid }) {
  try {
    Deno.kill(pid, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** Waits until `started` have ended, and with them any process that names the project's TMPDIR. */
export async function assertAllEnded(project, started) {
  const wasStarted = ({ pid, command }) => started.some((known) => known.pid === pid && known.command === command);
  const left = () => listProcesses().filter((process) => wasStarted(process) || process.command.includes(project.tmp));
  try {
    await eventually(() => assert.deepEqual(left(), []));
  } finally {
    // A leak fails this test; it should not also slow down the others.
    listProcesses().filter(wasStarted).forEach(kill);
  }
}
