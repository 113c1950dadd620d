/** A thread as it is kept, already redacted, and as clients see it. */
import * as z from "zod";
import { clip } from "../../base/text.ts";
import { specRecordSchema } from "../../evidence/record.ts";
import type { RunCard, ThreadView } from "../http/service.ts";
import { lastChars } from "../runs/run_output.ts";
import { cardSchema, type StoredRun, summaryOf } from "../runs/stored_run.ts";

const CARD_CHARS = 16_000;

const rowSchema = z.union([
  z.object({ type: z.enum(["text", "thinking"]), text: z.string() }),
  z.object({
    type: z.literal("call"),
    callId: z.string(),
    text: z.string(),
    ended: z.boolean(),
    block: z.number().optional(),
    reads: specRecordSchema.shape.reads.optional(),
  }),
]);

const turnSchema = z.object({
  status: z.enum(["live", "ended", "broken"]),
  startedAt: z.string(),
  error: z.string().optional(),
  rows: z.array(rowSchema),
});

export const storedThreadSchema = z.object({
  id: z.string(),
  updatedAt: z.string(),
  turns: z.array(turnSchema),
  runs: z.array(cardSchema),
});

export type StoredRow = z.infer<typeof rowSchema>;
export type CallRow = Extract<StoredRow, { type: "call" }>;
export type StoredTurn = z.infer<typeof turnSchema>;
export type StoredThread = z.infer<typeof storedThreadSchema>;

export function cardOf(run: StoredRun): RunCard {
  const { value, output, error } = run;
  return {
    ...summaryOf(run),
    value: JSON.stringify(value ?? null).length <= CARD_CHARS ? value : undefined,
    output: lastChars(output, CARD_CHARS),
    error: error && clip(error, CARD_CHARS),
  };
}

export function viewOf({ id, turns, runs }: StoredThread): ThreadView {
  const anchored = Map.groupBy(runs, ({ origin }) => `${origin?.turn} ${origin?.row}`);
  const withRuns = (rows: StoredRow[], turn: number) =>
    rows.map((row, at) => row.type === "call" ? { ...row, runs: anchored.get(`${turn} ${at}`) ?? [] } : row);
  return { id, turns: turns.map((turn, at) => ({ ...turn, rows: withRuns(turn.rows, at) })), runs };
}
