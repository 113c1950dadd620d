import { digestOfJson } from "../../evidence/digests.ts";
import type { RunRecord } from "../../evidence/record.ts";
import { isSkipped, type Job } from "./job.ts";

export interface Shard {
  jobs: Job[];
  record: NonNullable<RunRecord["shard"]>;
}

/**
 * Deals the longest job first to the part that has least so far. Every machine comes to the same division.
 *
 * @param durations By spec id. One that is not there counts as the median.
 */
export function takeShard(jobs: Job[], shard: string, durations: ReadonlyMap<string, number>): Shard {
  const [index, total] = shard.split("/").map(Number) as [number, number];
  const typical = [...durations.values()].sort((a, b) => a - b)[durations.size >> 1] ?? 1;
  const weighed = jobs.map((job) => ({
    job,
    weight: job.reduce((sum, spec) => sum + (isSkipped(spec) ? 0 : Math.max(1, durations.get(spec.id) ?? typical)), 0),
  }));
  const parts = Array.from({ length: total }, () => ({ jobs: new Set<Job>(), weight: 0 }));
  for (const { job, weight } of weighed.sort((a, b) => b.weight - a.weight)) {
    const lightest = parts.reduce((best, part) => part.weight < best.weight ? part : best);
    lightest.jobs.add(job);
    lightest.weight += weight;
  }
  const suite = digestOfJson(parts.map((part) => [...part.jobs].flat().map(({ id }) => id).sort()));
  return { jobs: jobs.filter((job) => parts[index - 1]!.jobs.has(job)), record: { index, total, suite } };
}
