/** The one rule behind speculation, verify, the cache and watch: evidence of a file holds while its bytes are the same. */
import { posix } from "node:path";
import { identify } from "../base/digest.ts";
import { LIMITS } from "../base/limits.ts";
import type { Workspace } from "../base/workspace.ts";
import type { FileRecord, FileUse, SpecRecord } from "./record.ts";

export const STDIN_ID = "<stdin>";
export const SITE_ICON = "favicon.ico";

/** What was found at a path: bytes, a folder, or nothing that could be read. */
export type Found = Uint8Array | "folder" | undefined;

export function toFileRecord(path: string, found: Found): FileRecord {
  return { path, ...found === "folder" ? { folder: true } : found ? identify(found) : { missing: true } };
}

/** A record's evidence, in the form that {@link currentDigest} gives. */
export function recordedDigest({ digest, folder }: FileRecord): string | undefined {
  return folder ? "folder" : digest;
}

/** The digest of what a script would get for `path` now, or "folder". Undefined if it would get nothing. */
export async function currentDigest(workspace: Workspace, path: string): Promise<string | undefined> {
  try {
    // The user names the recordings, and may keep them anywhere.
    const isRecording = /\.har$/i.test(path);
    const real = isRecording ? workspace.absolute(path) : workspace.resolve(path, "read");
    const { isFile, isDirectory, size } = await Deno.stat(real);
    if (isDirectory) return "folder";
    const limit = isRecording ? LIMITS.recordingBytes : LIMITS.fileBytes;
    return isFile && size <= limit ? identify(await Deno.readFile(real)).digest : undefined;
  } catch {
    return undefined;
  }
}

export type InputFile = FileRecord & { use: FileUse | "read" };

export interface StaleFile {
  path: string;
  change: "has changed" | "is gone" | "now exists";
}

export function changeOf(then: string | undefined, now: string | undefined): StaleFile["change"] | undefined {
  return then === now ? undefined : !now ? "is gone" : !then ? "now exists" : "has changed";
}

/** Every file whose content reached the spec. A read that was made early and never asked for did not. */
export function inputFiles({ reads, files }: Pick<SpecRecord, "reads" | "files">): InputFile[] {
  return [...reads.filter(({ unused }) => !unused).map((read) => ({ ...read, use: "read" as const })), ...files];
}

/**
 * The inputs, and the icon of a site that had none. Whether a browser asks for it is chance, so its absence is under no
 * digest. A page may have seen it all the same.
 */
export function decidingFiles(spec: SpecRecord): InputFile[] {
  const files = inputFiles(spec);
  const { site } = spec.context.settings;
  if (typeof site !== "string" || !spec.baseUrl) return files;
  const icon = posix.join(site, SITE_ICON);
  const isNoted = files.some(({ use, path }) => use === "served" && path === icon);
  return isNoted ? files : [...files, { use: "served", path: icon, missing: true }];
}

/** Standard input, and packages or URLs that were fetched, have no path in the workspace. */
export function isInWorkspace({ use, path }: InputFile): boolean {
  return use === "spec" ? path !== STDIN_ID : use !== "import" || !/^(npm|jsr|https?):/.test(path);
}

/** @param digestOf Lets a caller that checks many specs hash each file once. */
export async function staleFiles(
  files: readonly InputFile[],
  digestOf: (path: string) => Promise<string | undefined>,
): Promise<StaleFile[]> {
  const stale = new Map<string, StaleFile>();
  for (const file of files.filter(isInWorkspace)) {
    const { path } = file;
    const change = changeOf(recordedDigest(file), await digestOf(path));
    if (change) stale.set(path, { path, change });
  }
  return [...stale.values()];
}
