/** Figures and phrases that the table, the chart and the comparison share. */
import type { BackendRecord, BenchResult, Hardware, Timing } from "./result.ts";

export function describeMs(ms: number): string {
  return `${ms.toFixed(ms < 10 ? 2 : ms < 100 ? 1 : 0)} ms`;
}

export function describeHardware({ cpu, cores, memoryGiB, os, arch }: Hardware): string {
  return `${cpu}, ${cores} ${cores === 1 ? "core" : "cores"}, ${memoryGiB} GiB, ${os} ${arch}`;
}

export function describeMemory({ peakMemoryMiB }: BackendRecord): string {
  return peakMemoryMiB === null ? "unknown" : `${peakMemoryMiB} MiB`;
}

export interface Group {
  operation: string;
  /** Without a timing, it failed on that backend. */
  rows: { backend: BackendRecord; timing?: Timing }[];
  longestMs: number;
}

export function byOperation({ timings, failures, backends }: BenchResult): Group[] {
  const operations = new Set([...timings, ...failures].map(({ operation }) => operation));
  return [...operations].map((operation) => {
    const own = timings.filter((timing) => timing.operation === operation);
    const rows = backends.map((backend) => ({ backend, timing: own.find((timing) => timing.backend === backend.id) }));
    return { operation, rows, longestMs: Math.max(0, ...own.map(({ p95Ms }) => p95Ms)) };
  });
}
