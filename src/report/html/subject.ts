/** Which runs a report is about. */
import { basename, join } from "node:path";
import { UsageError } from "../../base/errors.ts";
import { readRun, type StoredRun } from "../../evidence/read_run.ts";
import { RECORD_FILE } from "../../evidence/run_folder.ts";
import type { ReportIndex } from "./model.ts";

export interface Subject {
  kind: ReportIndex["kind"];
  runs: (StoredRun & { name: string })[];
}

const PARITY_SIDES = ["headless", "cmux"];
const MAX_NAME_CHARS = 20;

async function isParityFolder(path: string): Promise<boolean> {
  const has = (name: string) => Deno.stat(join(path, name)).then(() => true, () => false);
  return !await has(RECORD_FILE) && (await Promise.all(PARITY_SIDES.map(has))).every(Boolean);
}

/** The folders' names, if they are short and tell the runs apart. */
function namesOf(runs: StoredRun[]): string[] {
  const names = runs.map(({ folder }) => basename(folder));
  return names[0] !== names[1] && names.every(({ length }) => length <= MAX_NAME_CHARS) ? names : ["first", "second"];
}

/** @param first A run, or the folder of a parity run. @throws {UsageError} @throws {DamagedRunError} */
export async function openSubject(first: string, second?: string): Promise<Subject> {
  if (second === undefined) {
    if (!await isParityFolder(first)) return { kind: "run", runs: [{ ...await readRun(first), name: "run" }] };
    const sides = PARITY_SIDES.map(async (name) => ({ ...await readRun(join(first, name)), name }));
    return { kind: "parity", runs: await Promise.all(sides) };
  }
  const runs: StoredRun[] = [];
  for (const path of [first, second]) {
    if (await isParityFolder(path)) {
      throw new UsageError(`Cannot compare ${path} with another run: it is a parity run, which has two sides`, {
        next: `Name it alone, or name one side, such as ${join(path, PARITY_SIDES[0]!)}`,
      });
    }
    runs.push(await readRun(path));
  }
  const names = namesOf(runs);
  return { kind: "diff", runs: runs.map((run, i) => ({ ...run, name: names[i]! })) };
}
