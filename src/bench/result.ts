/** What a benchmark found: the saved JSON. */
import { cpus, totalmem } from "node:os";
import * as z from "zod";
import { messageOf, UsageError } from "../base/errors.ts";
import { MiB } from "../base/limits.ts";
import { quote } from "../base/text.ts";
import { median, quantile } from "./statistics.ts";

export const BENCH_FORMAT = 1;

const amount = z.number().nonnegative();
const sample = z.object({
  ms: amount,
  roundTrips: amount,
  standingRequests: amount.optional(),
  /** What a fixed piece of work took in the same round. */
  referenceMs: z.number().positive().optional(),
});
const hardware = z.object({ os: z.string(), arch: z.string(), cpu: z.string(), cores: amount, memoryGiB: amount });

const backend = z.object({
  id: z.string(),
  label: z.string(),
  /** `unidentified` speaks cmux's protocol, and has not shown itself to be the app or a host. */
  kind: z.enum(["browser", "app", "host", "unidentified"]),
  version: z.string(),
  /** Null if its processes are not ours. */
  peakMemoryMiB: amount.nullable(),
});

const place = { operation: z.string(), backend: z.string() };
const timing = z.object({
  ...place,
  medianMs: amount,
  p95Ms: amount,
  roundTrips: amount,
  standingRequests: amount.optional(),
  /** Whether the number of round trips depends on timing, as it does while a page loads. */
  roundTripsVary: z.boolean(),
  samples: z.array(sample).min(1),
});

const benchResult = z.object({
  format: z.literal(BENCH_FORMAT),
  tabspec: z.string(),
  startedAt: z.string(),
  hardware,
  backends: z.array(backend),
  leftOut: z.array(z.object({ name: z.string(), reason: z.string() })),
  timings: z.array(timing),
  failures: z.array(z.object({ ...place, message: z.string() })),
});

export type Sample = z.infer<typeof sample>;
export type Hardware = z.infer<typeof hardware>;
export type BackendRecord = z.infer<typeof backend>;
export type Timing = z.infer<typeof timing>;
export type BenchResult = z.infer<typeof benchResult>;

export function summarize(samples: Sample[]): Omit<Timing, "operation" | "backend" | "roundTripsVary"> {
  const times = samples.map(({ ms }) => ms);
  const standing = samples.flatMap(({ standingRequests }) => standingRequests ?? []);
  return {
    medianMs: Number(median(times).toFixed(3)),
    p95Ms: Number(quantile(times, 0.95).toFixed(3)),
    roundTrips: Math.ceil(median(samples.map(({ roundTrips }) => roundTrips))),
    standingRequests: standing.length ? Math.ceil(median(standing)) : undefined,
    samples,
  };
}

export function thisHardware(): Hardware {
  const { os, arch } = Deno.build;
  const cpu = cpus()[0]?.model.trim() || "unknown CPU";
  return { os, arch, cpu, cores: navigator.hardwareConcurrency, memoryGiB: Math.round(totalmem() / MiB / 1024) };
}

/** @throws {UsageError} */
export function readResult(path: string): BenchResult {
  const refuse = (cause: string) =>
    new UsageError(`Cannot use the baseline ${quote(path)}: ${cause}`, {
      next: "Make one with: tabspec bench --save <file>",
    });
  let json: unknown;
  try {
    json = JSON.parse(Deno.readTextFileSync(path));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) throw refuse("there is no such file");
    throw refuse(error instanceof SyntaxError ? "it is not JSON" : messageOf(error));
  }
  const format = z.object({ format: z.number() }).safeParse(json).data?.format ?? BENCH_FORMAT;
  if (format !== BENCH_FORMAT) throw refuse(`it has format ${format}, and this tabspec reads format ${BENCH_FORMAT}`);
  const parsed = benchResult.safeParse(json);
  if (parsed.success) return parsed.data;
  throw refuse(
    `it is not a result of tabspec bench (see ${parsed.error.issues[0]!.path.join(".") || "its top level"})`,
  );
}
