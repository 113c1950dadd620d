import type { SpecRecord, StateRef } from "../record.ts";
import { blobReader } from "../run_folder.ts";
import { readState } from "./read.ts";

/** One state, whole, from a run folder. */
export function readStoredState(folder: string, spec: SpecRecord, ref: StateRef): ReturnType<typeof readState> {
  return readState(spec, ref, blobReader(folder));
}
