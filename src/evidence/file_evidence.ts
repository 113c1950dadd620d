/** The one rule behind speculation, verify, the cache and watch: evidence of a file holds while its bytes are the same. */
import { identify } from "../base/digest.ts";
import { LIMITS } from "../base/limits.ts";
import type { Workspace } from "../base/workspace.ts";
import type { FileRecord, SpecRecord } from "./record.ts";

export const STDIN_ID = "<stdin>";

/** The digest of what a script would get for `path` now. Undefined if it would get nothing. */
export async function currentDigest(workspace: Workspace, path: string): Promise<string | undefined> {
  try {
    const real = workspace.resolve(path, "read");
    const { isFile, size } = await Deno.stat(real);
    return isFile && size <= LIMITS.fileBytes ? identify(await Deno.readFile(real)).digest : undefined;
  } catch {
    return undefined;
  }
}

export interface StaleFile {
  path: string;
  change: "has changed" | "is gone" | "now exists";
}

export function changeOf(then: string | undefined, now: string | undefined): StaleFile["change"] | undefined {
  return then === now ? undefined : !now ? "is gone" : !then ? "now exists" : "has changed";
}

/** Every file whose content reached the spec. A read that was made early and never asked for did not. */
export function inputFiles({ reads, files }: Pick<SpecRecord, "reads" | "files">): (FileRecord & { use: string })[] {
  return [...reads.filter(({ unused }) => !unused).map((read) => ({ ...read, use: "read" })), ...files];
}

/** Standard input, and packages or URLs that were fetched, have no path in the workspace. */
export function isInWorkspace({ path }: FileRecord): boolean {
  return path !== STDIN_ID && !/^(npm|jsr|https?):/.test(path);
}

/** @param digestOf Lets a caller that checks many specs hash each file once. */
export async function staleFiles(
  files: readonly FileRecord[],
  digestOf: (path: string) => Promise<string | undefined>,
): Promise<StaleFile[]> {
  const stale = new Map<string, StaleFile>();
  for (const { path, digest } of files.filter(isInWorkspace)) {
    const change = changeOf(digest, await digestOf(path));
    if (change) stale.set(path, { path, change });
  }
  return [...stale.values()];
}
