/** The forms of settings' values that take more than a line. */
import * as z from "zod";
import { UsageError } from "../base/errors.ts";

export const timeSchema = z.number().int().min(1).max(2 ** 31 - 1);

/** ISO 8601, where no zone means UTC so that it is the same time on every machine, or milliseconds since the epoch. */
function toInstant(given: string | number): string | undefined {
  const isCount = typeof given === "number" || /^\d{5,}$|^0$/.test(given);
  const iso = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(String(given));
  // Date would turn the 31st of February into March.
  if (!isCount && !z.iso.date().safeParse(iso?.[1]).success) return undefined;
  const date = new Date(isCount ? Number(given) : `${iso![1]}T${iso![2] ?? "00:00"}${iso![3] ?? "Z"}`);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

export const instantSchema = z.union([z.number(), z.string()]).transform(toInstant).pipe(
  z.string("expected a time such as 2030-01-31T12:00:00Z"),
);

export const hostPatternSchema = z.string().regex(
  /^((\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?$/i,
  "expected a host such as example.com, *.example.com or localhost:3000",
);

export const toleranceSchema = z.strictObject({
  threshold: z.number().min(0).max(1),
  maxDiffPixels: z.number().int().nonnegative(),
  maxDiffPixelRatio: z.number().min(0).max(1),
}).partial();

const REPORTER_NAMES = ["list", "json", "junit", "github"];

export const reporterSchema = z.string().regex(
  new RegExp(`^(${REPORTER_NAMES.join("|")})(=.+)?$`),
  `expected one of ${REPORTER_NAMES.join(", ")}, perhaps with =file`,
);

export const shardSchema = z.string().refine((text) => {
  const [, index, total] = /^([1-9]\d*)\/([1-9]\d{0,3})$/.exec(text) ?? [];
  return Number(index) <= Number(total);
}, "expected i/n with i from 1 to n, such as 2/4");

export function parseParams(pairs: string[]): Record<string, string> {
  return Object.fromEntries(pairs.map((pair) => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!key) {
      throw new UsageError(`Invalid value ${JSON.stringify(pair)} for --param`, { next: "Write --param name=value" });
    }
    return [key, value!];
  }));
}
