/** How many specs this machine can run at a time, now. */
import { cpus, totalmem } from "node:os";
import process from "node:process";
import { MiB } from "../base/limits.ts";

export const MAX_DEFAULT_WORKERS = 8;
export const WORKER_MIB = 512;

export interface Machine {
  /** Those that we may use. */
  cores: number;
  memoryBytes: number;
  /** Of all its cores, how many other programs leave idle. */
  idleCores: number;
}

/**
 * A spec spends part of its time waiting, so one more than the cores keeps them busy. On a machine that is busy anyway,
 * more would only bring each spec nearer to its timeout.
 */
export function workersFor({ cores, memoryBytes, idleCores }: Machine): number {
  const usable = Math.min(cores, Math.max(idleCores, Math.ceil(cores / 2)));
  return Math.max(1, Math.min(usable + 1, Math.floor(memoryBytes / (WORKER_MIB * MiB)), MAX_DEFAULT_WORKERS));
}

/**
 * The minute's average may come from a run that has ended, and the count of this moment from a passing task. So only
 * what both show counts.
 *
 * @param loadText The content of /proc/loadavg.
 */
export function busyCoresIn(loadText: string): number {
  const [average, , , running] = loadText.split(" ").map(parseFloat);
  // One of those that are running is this process.
  return Math.floor(Math.min(average!, running! - 1));
}

function idleCores(): number {
  try {
    const busy = busyCoresIn(Deno.readTextFileSync("/proc/loadavg"));
    // In a container, the load is that of its host.
    return busy ? cpus().length - busy : Infinity;
  } catch {
    return Infinity;
  }
}

export function defaultWorkers(): number {
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return workersFor({ cores: navigator.hardwareConcurrency, memoryBytes, idleCores: idleCores() });
}
