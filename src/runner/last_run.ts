/** Which specs failed in a workspace's last run, wherever its folder went. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { UsageError } from "../base/errors.ts";
import { type RunRecord, unrepeatedId } from "../evidence/record.ts";
import { writeAtomically } from "../evidence/run_folder.ts";

const FORMAT = 1;
const schema = z.object({ format: z.literal(FORMAT), failed: z.array(z.string()) });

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

/** A workspace that cannot be written to just has no last run. */
export async function writeLastFailed(workspaceRoot: string, { specs }: RunRecord): Promise<void> {
  const failed = [...new Set(specs.filter(({ error }) => error).map(unrepeatedId))];
  const path = pathIn(workspaceRoot);
  await Deno.mkdir(dirname(path), { recursive: true })
    .then(() => writeAtomically(path, `${JSON.stringify({ format: FORMAT, failed })}\n`)).catch(() => {});
}
