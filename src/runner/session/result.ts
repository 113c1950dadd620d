import { join } from "node:path";
import { fromStored } from "../../base/value_codec.ts";
import type { Display, SpecRecord } from "../../evidence/record.ts";

export interface Screenshot {
  dest: string;
  mimeType: string;
  bytes: number;
  width: number;
  height: number;
}

export interface ScriptResult {
  value: unknown;
  displays: Display[];
  screenshots: Screenshot[];
  record: SpecRecord;
  /** Its process was stopped by force, and took all variables with it. */
  lostVariables: boolean;
}

/** It is made from the record, so it is redacted as that is. */
export function resultOf(
  record: SpecRecord,
  places: { run: string; workspace: string },
  lostVariables: boolean,
): ScriptResult {
  const screenshots = record.screenshots.filter(({ onFailure }) => !onFailure).map((
    { saved, file, size, width, height },
  ) => ({
    dest: saved?.endsWith(".png") ? join(places.workspace, saved) : join(places.run, file!),
    mimeType: "image/png",
    bytes: size,
    width,
    height,
  }));
  const value = fromStored(record.value, (type, inner) => ({ $type: type, value: inner }));
  return { value, displays: record.displays, screenshots, record, lostVariables };
}
