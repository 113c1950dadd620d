/** What a run is to do. */
import type { SpecErrorRecord, SpecRecord } from "../../evidence/record.ts";
import type { Bundle } from "../../bundle/mod.ts";
import type { DeclaredTest } from "../../protocol/messages.ts";
import type { SuiteTurn } from "../../protocol/suite_turn.ts";
import type { TraceModes } from "../../protocol/tracing.ts";
import type { SpecSource } from "../find_specs.ts";

export interface LoadedFile {
  bytes: Uint8Array;
  bundle: Bundle;
}

export interface PlannedSpec {
  id: string;
  source: SpecSource;
  /** Present if the file had to be bundled already. */
  loaded?: LoadedFile;
  /** Absent for a script. */
  test?: DeclaredTest & { line: number | undefined };
  /** Why its file gave no tests. */
  failure?: SpecErrorRecord;
  /** Counts from 1. */
  repeat: number;
  /** For a test of a team's suite. */
  suite?: SuiteTurn;
  /** What its own options ask for, in place of the setting `trace`. */
  traceModes?: TraceModes;
}

/** Specs that run in order in one process, and so go to one worker and one shard. */
export type Job = PlannedSpec[];

export function isSkipped({ test }: PlannedSpec): boolean {
  return !!test?.annotations.some(({ type }) => type === "skip" || type === "fixme");
}

/** What the spec's record says of it before it has run. */
export function declaredFacts(
  { source, test, repeat }: PlannedSpec,
): Pick<SpecRecord, "file" | "line" | "tags" | "annotations" | "repeat"> {
  const { line, tags, annotations } = test ?? {};
  return {
    ...(test || repeat > 1) && { file: source.id, line },
    ...tags?.length && { tags },
    ...annotations?.length && { annotations },
    ...repeat > 1 && { repeat },
  };
}

export function groupBy<T>(items: T[], keyOf: (item: T) => unknown): T[][] {
  return [...Map.groupBy(items, keyOf).values()];
}
