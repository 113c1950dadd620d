/**
 * Ends a web server's processes once its own input ends, which happens even if tabspec gets SIGKILL.
 * The input is the command's pid, and later "exited" if that process has.
 */
import { listProcesses, treeOf } from "./process_table.ts";

const LOOK_MS = 20;
const IDLE_LOOK_MS = 1000;
const KILL_PATIENCE_MS = 5000;

const [markName, signal, graceMs] = Deno.args as [string, Deno.Signal, string];
let input = "";
let known = new Set<number>();

function look(): Set<number> {
  const [leader, hasExited] = input.split("\n");
  const table = listProcesses(`${markName}=1`);
  const isReused = hasExited && table.some(({ pid }) => pid === Number(leader));
  const ownGroup = leader && !isReused ? Number(leader) : undefined;
  // One that has been seen stays ours when its parent goes first.
  return known = treeOf(table, ({ pid, group, isMarked }) => isMarked || group === ownGroup || known.has(pid));
}

function send(pids: Set<number>, name: Deno.Signal): void {
  for (const pid of pids) {
    try {
      Deno.kill(pid, name);
    } catch { /* It has ended, or is another user's by now. */ }
  }
}

async function whileAnyLive(limitMs: number, act?: () => void): Promise<void> {
  for (const end = performance.now() + limitMs; look().size && performance.now() < end;) {
    act?.();
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
}

// A child that drops both the mark and the group is known only by its parent, so it must be seen while that lives.
const looking = setInterval(look, IDLE_LOOK_MS);
for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) input += text;
clearInterval(looking);

send(look(), signal);
await whileAnyLive(Number(graceMs));
await whileAnyLive(KILL_PATIENCE_MS, () => send(known, "SIGKILL"));
