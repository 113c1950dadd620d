/** Which specs of a workspace failed when they last ran, wherever that run's folder went. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { UsageError } from "../base/errors.ts";
import { inTurn } from "../evidence/folder_lock.ts";
import { type SpecRecord, unrepeatedId } from "../evidence/record.ts";
import { writeAtomically } from "../evidence/run_folder.ts";
import type { PlannedSpec } from "./plan/job.ts";

const FORMAT = 1;
const schema = z.object({ format: z.literal(FORMAT), failed: z.array(z.string()) });

type Declared = Pick<PlannedSpec, "id" | "source" | "test">;

function pathIn(workspaceRoot: string): string {
  return join(workspaceRoot, ".tabspec", "last-run.json");
}

/** @throws {UsageError} */
export async function readLastFailed(workspaceRoot: string): Promise<Set<string>> {
  try {
    return new Set(schema.parse(JSON.parse(await Deno.readTextFile(pathIn(workspaceRoot)))).failed);
  } catch {
    throw new UsageError("Cannot use --last-failed: this workspace has no earlier run", {
      next: "Run once without it",
    });
  }
}

function isOfFile(id: string, file: string): boolean {
  return id === file || id.startsWith(`${file} > `);
}

/** A file that gives no tests, as when it does not load, stands for all that it had or will have. */
export function isAmong(failed: ReadonlySet<string>, { id, source, test }: Declared): boolean {
  return failed.has(id) || failed.has(source.id) || (!test && failed.values().some((each) => isOfFile(each, id)));
}

function hasFailed({ status, error, attempts = [] }: SpecRecord): boolean {
  return !!error || (status === "interrupted" && attempts.some(({ error }) => error));
}

/** Any other skip is the run's doing, and says nothing of the spec. */
function isCleared({ status, annotations = [] }: SpecRecord): boolean {
  return status === "passed" ||
    (status === "skipped" && annotations.some(({ type }) => type === "skip" || type === "fixme"));
}

/**
 * A failure stays until its spec passes, skips itself or is no longer declared.
 *
 * @param declared All specs of the run's files, also those that it left out.
 */
export function stillFailed(earlier: ReadonlySet<string>, declared: Declared[], specs: SpecRecord[]): string[] {
  const files = [...new Set(declared.map(({ source }) => source.id))];
  const goes = Map.groupBy(specs, unrepeatedId);
  const isFailed = (spec: Declared) =>
    goes.get(spec.id)?.some(hasFailed) || (isAmong(earlier, spec) && !goes.get(spec.id)?.every(isCleared));
  return [
    ...earlier.values().filter((id) => !files.some((file) => isOfFile(id, file))),
    ...declared.filter(isFailed).map(({ id }) => id),
  ].sort();
}

/** A workspace that cannot be written to just has no last run. */
export async function updateLastFailed(root: string, declared: Declared[], specs: SpecRecord[]): Promise<void> {
  const path = pathIn(root);
  const update = async () => {
    const failed = stillFailed(await readLastFailed(root).catch(() => new Set()), declared, specs);
    await writeAtomically(path, `${JSON.stringify({ format: FORMAT, failed })}\n`);
  };
  // Shards may end side by side in one workspace.
  await Deno.mkdir(dirname(path), { recursive: true }).then(() => inTurn(dirname(path), update)).catch(() => {});
}
