/**
 * Ends a web server's processes once its own input ends, which happens even if tabspec gets SIGKILL.
 * The input is the command's pid, and later "exited" if that process has.
 */
import { Family, listProcesses, type Process } from "./process_table.ts";

const LOOK_MS = 20;
const IDLE_LOOK_MS = 1000;
const KILL_PATIENCE_MS = 5000;

const [markName, signal, graceMs] = Deno.args as [string, Deno.Signal, string];
let input = "";
const family = new Family();

function look(): Process[] {
  return family.find(listProcesses(`${markName}=1`));
}

/** Only as we hear of the command is its group known by the id, and not if another process has that already. */
function lookAtGroup(): void {
  const [leader, hasExited] = input.split("\n");
  const table = listProcesses(`${markName}=1`);
  const isReused = hasExited && table.some(({ pid }) => pid === Number(leader));
  family.find(table, leader && !isReused ? Number(leader) : undefined);
}

function send(processes: Process[], name: Deno.Signal): void {
  for (const { pid } of processes) {
    try {
      Deno.kill(pid, name);
    } catch { /* It has ended, or is another user's by now. */ }
  }
}

async function whileAnyLive(limitMs: number, act?: (living: Process[]) => void): Promise<void> {
  for (const end = performance.now() + limitMs; performance.now() < end;) {
    const living = look();
    if (!living.length) return;
    act?.(living);
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
}

// A child that drops both the mark and the group is known only by its parent, so it must be seen while that lives.
const looking = setInterval(look, IDLE_LOOK_MS);
for await (const text of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
  input += text;
  lookAtGroup();
}
clearInterval(looking);

send(look(), signal);
await whileAnyLive(Number(graceMs));
await whileAnyLive(KILL_PATIENCE_MS, (living) => send(living, "SIGKILL"));
