import type { RunRecord, SpecRecord } from "../evidence/record.ts";

/** The one stream that every reporter reads. */
export type RunEvent =
  | { type: "runStart"; total: number; workers: number; driver: string }
  | { type: "specStart"; id: string }
  | { type: "specEnd"; spec: SpecRecord }
  /** It could not begin, and has left no record. */
  | { type: "runAbandoned" }
  | { type: "runEnd"; run: RunRecord; folder: string };

export type Reporter = (event: RunEvent) => void;
