/** What a command and all that it starts spend, read from Linux's /proc. */
import { readdirSync } from "node:fs";
import { memoize } from "../src/base/memoize.ts";

const SAMPLE_MS = 50;
const TICKS_PER_SECOND = 100;

export interface Usage {
  cpuSeconds: number;
  /** The sum of each process's own peak, which the kernel keeps, so that no spike falls between two samples. */
  peakMiB: number;
}

function readProc(path: string): string {
  try {
    return Deno.readTextFileSync(`/proc/${path}`);
  } catch {
    return "";
  }
}

/** The fields after the name, which may hold spaces. */
function statOf(pid: number): number[] {
  return readProc(`${pid}/stat`).split(") ").at(-1)!.split(" ").map(Number);
}

/** Samples, since the kernel's own totals leave out a browser's processes, for which nobody waits. */
export async function usageOf(roots: number[], during: Promise<unknown>): Promise<Usage> {
  const isOurs: (pid: number) => boolean = memoize((pid) =>
    roots.includes(pid) || (pid > 1 && isOurs(statOf(pid)[1] ?? 0))
  );
  const latest = new Map<number, Usage>();
  const sample = (pid: number) => {
    const [user, system] = statOf(pid).slice(11, 13);
    const peakKiB = Number(/^VmHWM:\s*(\d+)/m.exec(readProc(`${pid}/status`))?.[1]);
    if (user === undefined || system === undefined || !peakKiB) return;
    latest.set(pid, { cpuSeconds: (user + system) / TICKS_PER_SECOND, peakMiB: peakKiB / 1024 });
  };
  const timer = setInterval(() => readdirSync("/proc").map(Number).filter(isOurs).forEach(sample), SAMPLE_MS);
  await during.finally(() => clearInterval(timer));
  const sum = (name: keyof Usage) => [...latest.values()].reduce((total, usage) => total + usage[name], 0);
  return { cpuSeconds: sum("cpuSeconds"), peakMiB: sum("peakMiB") };
}
