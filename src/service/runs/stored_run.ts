/** A run as it is kept on disk, and how it ends. */
import * as z from "zod";
import { explain, messageOf, TabspecError, UsageError } from "../../base/errors.ts";
import { type RunRecord, specRecordSchema, type SpecStatus } from "../../evidence/record.ts";
import type { RunCard, RunSummary } from "../http/service.ts";

export const cardSchema = z.object({
  id: z.string(),
  status: z.enum(["running", ...specRecordSchema.shape.status.options]),
  exitCode: z.number().nullable(),
  spec: z.string().optional(),
  tab: z.string().optional(),
  thread: z.string().optional(),
  origin: z.object({ turn: z.number(), row: z.number() }).optional(),
  owner: z.string().optional(),
  startedAt: z.string(),
  durationMs: z.number().optional(),
  value: z.json().optional(),
  output: z.string(),
  error: z.string().optional(),
}) satisfies z.ZodType<RunCard>;

export const storedRunSchema = cardSchema.extend({
  /** Its run folder, from the workspace. */
  folder: z.string().optional(),
  /** The size of the blobs that are kept with it. Absent while only the run folder has them. */
  blobBytes: z.number().optional(),
});

/** `queued` is not read back, since no run waits through a restart. */
export type StoredRun = z.infer<typeof storedRunSchema> & Pick<RunSummary, "queued">;
export type Ending = Pick<StoredRun, "status" | "exitCode" | "value" | "error">;

export function summaryOf(run: StoredRun): RunSummary {
  const { value: _v, output: _o, error: _e, folder: _f, blobBytes: _b, ...summary } = run;
  return summary;
}

/** A module ends as the first of these that any of its tests has. */
const EXIT_CODES: Record<SpecStatus, number> = { interrupted: 130, failed: 1, timedOut: 1, passed: 0, skipped: 0 };

export const CANCELLED: Ending = { status: "interrupted", exitCode: EXIT_CODES.interrupted };
export const CUT_OFF: Ending = { ...CANCELLED, error: "The service stopped before this run had ended" };

export function endingOf({ specs }: RunRecord): Ending {
  const status = (Object.keys(EXIT_CODES) as SpecStatus[]).find((each) => specs.some((spec) => spec.status === each))!;
  const errors = specs.flatMap(({ id, error }) => error ? `${specs.length > 1 ? `${id}: ` : ""}${error.message}` : []);
  const value = specs.length === 1 ? specs[0]!.value : undefined;
  return {
    status,
    exitCode: EXIT_CODES[status],
    value: Object(value).$type === "undefined" ? undefined : value,
    error: errors.join("\n") || undefined,
  };
}

/** For a run that could not begin. */
export function failureOf(error: unknown): Ending {
  return {
    status: "failed",
    exitCode: error instanceof UsageError ? 2 : 3,
    error: error instanceof TabspecError ? explain(error) : messageOf(error),
  };
}
