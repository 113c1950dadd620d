/** Tells a regression from noise. */
import type { BenchResult, Timing } from "./result.ts";
import { errorOfMedian, median } from "./statistics.ts";
import { describeHardware, describeMs } from "./wording.ts";

/** Samples of one run agree better than two runs do, so their spread alone would be too strict. */
const FLOOR = { share: 0.5, ms: 0.2 };
const ERRORS_ALLOWED = 3;
const BUSIER_RATIO = 1.25;
const VARYING_TRIPS_SHARE = 0.25;

export interface Regression {
  operation: string;
  backend: string;
  measure: "time" | "roundTrips";
  message: string;
}

export interface Comparison {
  compared: number;
  regressions: Regression[];
  /** How the two results differ in what they measured, and where. */
  warnings: string[];
}

/** How many times slower the machine itself was, where that is beyond doubt. Otherwise 1. */
function machineSlowdown(before: Timing, now: Timing): number {
  const pace = ({ samples }: Timing) =>
    samples.reduce((sum, { referenceMs }) => sum + (referenceMs ?? NaN), 0) / samples.length;
  const ratio = pace(now) / pace(before);
  return ratio > BUSIER_RATIO ? ratio : 1;
}

function slowdown(before: Timing, now: Timing, scale: number): string | undefined {
  const [old, current] = [before.samples.map(({ ms }) => ms * scale), now.samples.map(({ ms }) => ms)];
  const floor = (ms: number) => Math.max(ms * FLOOR.share, FLOOR.ms);
  const [was, is, best] = [median(old), median(current), Math.min(...old)];
  const noise = Math.max(floor(was), ERRORS_ALLOWED * Math.hypot(errorOfMedian(old), errorOfMedian(current)));
  // A busy machine delays most samples, and slower code all of them.
  if (is <= was + noise || Math.min(...current) <= best + floor(best)) return undefined;
  return `${describeMs(was / scale)} became ${describeMs(is)}, and noise explains up to ${describeMs(was + noise)}`;
}

function extraTrips(before: Timing, now: Timing): string | undefined {
  const counts = ({ samples }: Timing) => samples.map(({ roundTrips }) => roundTrips);
  const [most, least] = [Math.max(...counts(before)), Math.min(...counts(now))];
  const slack = now.roundTripsVary ? Math.ceil(most * VARYING_TRIPS_SHARE) : 0;
  return least > most + slack ? `round trips rose from ${most} to ${least}` : undefined;
}

function differences(baseline: BenchResult, result: BenchResult): string[] {
  const warnings: string[] = [];
  const hardware = describeHardware(baseline.hardware);
  if (hardware !== describeHardware(result.hardware)) {
    warnings.push(`The baseline is from other hardware (${hardware}), so times may differ for that reason alone`);
  }
  for (const { id, version } of result.backends) {
    const old = baseline.backends.find((backend) => backend.id === id);
    if (!old) warnings.push(`The baseline lacks the backend ${id}, which is not compared`);
    else if (old.version !== version) warnings.push(`The baseline's ${id} was ${old.version}, and this is ${version}`);
  }
  for (const { id } of baseline.backends) {
    if (result.backends.some((backend) => backend.id === id)) continue;
    warnings.push(`The baseline also has the backend ${id}, which did not run`);
  }
  return warnings;
}

export function compare(baseline: BenchResult, result: BenchResult): Comparison {
  const comparison: Comparison = { compared: 0, regressions: [], warnings: differences(baseline, result) };
  for (const now of result.timings) {
    const { operation, backend } = now;
    const before = baseline.timings.find((each) => each.operation === operation && each.backend === backend);
    if (!before) {
      if (baseline.backends.some(({ id }) => id === backend)) {
        comparison.warnings.push(`The baseline lacks ${operation} on ${backend}, which is not compared`);
      }
      continue;
    }
    comparison.compared++;
    const scale = machineSlowdown(before, now);
    const [time, roundTrips] = [slowdown(before, now, scale), extraTrips(before, now)];
    if (time) comparison.regressions.push({ operation, backend, measure: "time", message: time });
    if (roundTrips) comparison.regressions.push({ operation, backend, measure: "roundTrips", message: roundTrips });
    if (!time && slowdown(before, now, 1)) {
      comparison.warnings.push(
        `The time of ${operation} on ${backend} rose, but the machine itself was ${scale.toFixed(1)} times as slow`,
      );
    }
  }
  return comparison;
}
