/** Opens a stored run. */
import { basename, dirname, join } from "node:path";
import { DamagedRunError, messageOf, UsageError } from "../base/errors.ts";
import { isNestedOver, STORED_DEPTH } from "../base/json_depth.ts";
import { decodeText } from "../base/text.ts";
import { RUN_FORMAT, type RunRecord, runRecordSchema } from "./record.ts";
import { RECORD_FILE } from "./run_folder.ts";

export interface StoredRun {
  folder: string;
  record: RunRecord;
}

/** @param path A run folder, or its `run.json`. @throws {UsageError} @throws {DamagedRunError} */
export async function readRun(path: string): Promise<StoredRun> {
  const folder = basename(path) === RECORD_FILE ? dirname(path) : path;
  const file = join(folder, RECORD_FILE);
  const bytes = await Deno.readFile(file).catch(() => undefined);
  if (!bytes) {
    if (await Deno.stat(join(folder, "blobs")).catch(() => undefined)) {
      throw new DamagedRunError(`The run in ${folder} is incomplete: it has no ${RECORD_FILE}`, {
        next: "It is still running, or was killed",
      });
    }
    const isParity = await Deno.stat(join(folder, "headless", RECORD_FILE)).catch(() => undefined);
    throw new UsageError(`Cannot open the run ${path}: it is not a run folder`, {
      next: isParity
        ? "It is a parity run: name its headless or cmux folder"
        : `Name a folder that holds ${RECORD_FILE}`,
    });
  }
  let raw: { format?: unknown } | null;
  try {
    raw = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw new DamagedRunError(`${file} is damaged: ${messageOf(error)}`);
  }
  if (typeof raw?.format === "number" && raw.format > RUN_FORMAT) {
    throw new UsageError(`Cannot open ${file}: its format ${raw.format} is newer than this tabspec`, {
      next: "Update tabspec",
    });
  }
  if (isNestedOver(raw, STORED_DEPTH)) throw new DamagedRunError(`${file} is damaged: it is nested too deeply`);
  const checked = runRecordSchema.safeParse(raw);
  // The record as it was written: the schema's copy would lack a key such as __proto__.
  if (checked.success) return { folder, record: raw as RunRecord };
  const { path: place, message } = checked.error.issues[0]!;
  throw new DamagedRunError(`${file} is damaged at ${place.join(".") || "its top"}: ${message}`);
}
