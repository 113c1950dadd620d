/** Files that we read and write for a script. Each goes through the workspace's gate and into the record. */
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { lookup } from "mrmime";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { describeBytes, LIMITS } from "../../base/limits.ts";
import { statOf } from "../../base/stat_of.ts";
import { suggest } from "../../base/suggest.ts";
import { decodeFile, decodeText, quote } from "../../base/text.ts";
import type { Workspace } from "../../base/workspace.ts";
import { currentDigest } from "../../evidence/file_evidence.ts";
import { policyFor, policyForFile } from "../../evidence/gates.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { Upload } from "../../page/fields.ts";
import type { SpecScope } from "./scope.ts";

/** What reading a file needs. A module has this much while it loads, before there is a record. */
export interface FileScope extends Pick<SpecScope, "workspace" | "gates" | "approvals"> {
  earlyReads: Pick<SpecScope["earlyReads"], "claim">;
  recorder: Pick<Recorder, "noteFile"> & { record: { unrepeatable?: string } };
}

function decodeDataFile(bytes: Uint8Array, path: string): string {
  return decodeFile(
    bytes,
    ({ cause, next }) =>
      new TabspecError(`Cannot read ${quote(path)}: ${cause}`, { next: `${next}, or decode read.bytes() yourself` }),
  );
}

/** The forms of `read`. */
export const READERS: Record<string, (bytes: Uint8Array, path: string) => unknown> = {
  read: decodeDataFile,
  "read.json": (bytes, path) => parseJsonText(decodeDataFile(bytes, path)),
  "read.bytes": (bytes) => bytes,
};

function missingFile(workspace: Workspace, verb: string, path: string, real: string): TabspecError {
  let meant: string | undefined;
  try {
    const names = [...Deno.readDirSync(dirname(real))].map(({ name }) => name).filter((name) => !name.startsWith("."));
    meant = suggest(basename(real), names);
  } catch { /* The folder is missing too. */ }
  return new TabspecError(`Cannot ${verb} ${quote(path)}: there is no such file`, {
    next: meant
      ? `Did you mean ${quote(workspace.nameOf(`${dirname(real)}/${meant}`))}?`
      : "Paths are relative to the workspace, not to the spec",
  });
}

async function readRegularFile(workspace: Workspace, path: string, use: string): Promise<Uint8Array<ArrayBuffer>> {
  const real = workspace.resolve(path, "read", use);
  const info = await Deno.stat(real).catch(() => undefined);
  if (!info) throw missingFile(workspace, use, path, real);
  // Reading a pipe or a device could take for ever.
  if (!info.isFile) {
    throw new TabspecError(
      `Cannot ${use} ${quote(path)}: it is ${info.isDirectory ? "a folder" : "not a regular file"}`,
    );
  }
  if (info.size > LIMITS.fileBytes) {
    throw new TabspecError(`Cannot ${use} ${quote(path)}: it is over the limit of ${describeBytes(LIMITS.fileBytes)}`);
  }
  return await Deno.readFile(real);
}

export async function readFile(
  scope: FileScope,
  path: string,
  use: "read" | "upload",
): Promise<Uint8Array<ArrayBuffer>> {
  const { workspace, recorder, gates, approvals, earlyReads } = scope;
  const name = workspace.nameOf(workspace.absolute(path));
  // Where the name alone is enough to refuse, the disk is not touched.
  const byName = policyFor(approvals, name);
  const isSettled = byName === "deny" || (byName === "ask" && !gates.approve);
  const policy = isSettled ? byName : policyForFile(approvals, workspace, name);
  if (policy !== "allow") recorder.record.unrepeatable ??= `the approval policy for ${name} is ${policy}`;
  await gates.requireApproval({ path: name, use }, policy);

  const { bytes: early, ...outcome } = use === "read"
    ? await earlyReads.claim(path)
    : { speculation: "none" as const, bytes: undefined };
  let bytes = early;
  try {
    return bytes ??= await readRegularFile(workspace, path, use);
  } finally {
    // A script may act on a failure, so that is evidence too.
    const isFolder = !bytes && await currentDigest(workspace, name) === "folder";
    recorder.noteFile(use, name, isFolder ? "folder" : bytes, outcome);
  }
}

export function parseJson(bytes: Uint8Array): unknown {
  return parseJsonText(decodeText(bytes));
}

function parseJsonText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new TabspecError(`it is not JSON (${messageOf(error)})`, { log: [`it starts with ${quote(text)}`] });
  }
}

export async function readUploads(scope: SpecScope, paths: string[]): Promise<Upload[]> {
  const uploads: Upload[] = [];
  for (const path of paths) {
    uploads.push({ name: basename(path), type: lookup(path) ?? "", bytes: await readFile(scope, path, "upload") });
  }
  return uploads;
}

/** What a script may not replace, since that would grant it more on the next run. */
const PROTECTED = /(^|\/)(tabspec\.json|deno\.jsonc?|package\.json|node_modules(\/.*)?)$|\.[cm]?[jt]sx?$/i;

/** @returns The real path that `path` may be written to. */
export function checkWritable(workspace: Workspace, path: string): string {
  const real = workspace.resolve(path, "write", "save");
  if (workspace.isOpen || !PROTECTED.test(workspace.nameOf(real))) return real;
  throw new TabspecError(`Cannot save ${quote(path)}: scripts may not write code or config`, {
    next: "Choose another name",
  });
}

export async function writeFile(real: string, bytes: Uint8Array): Promise<void> {
  await Deno.mkdir(dirname(real), { recursive: true });
  await Deno.writeFile(real, bytes);
}

export async function saveFile({ workspace, recorder }: SpecScope, real: string, bytes: Uint8Array): Promise<void> {
  const [name, redacted] = [workspace.nameOf(real), recorder.redactor.body(bytes)];
  if (redacted !== bytes) recorder.note(`${name} was saved with a placeholder where it had a secret`);
  await writeFile(real, redacted);
  recorder.noteWrite(name, redacted);
}

/** Lets a page load a `file:` URL only from the workspace. @returns The real path, unless nothing is there. */
export function checkFileUrl(workspace: Workspace, url: URL, recorder: Recorder): string | undefined {
  const path = fileURLToPath(url);
  try {
    const real = workspace.resolve(path, "read", "open");
    const info = statOf(real);
    // A listing would show the names of dot files.
    if (info && !info.isFile) throw new TabspecError(`Cannot open ${quote(path)}: it is not a regular file`);
    if (info && info.size > LIMITS.fileBytes) {
      throw new TabspecError(`Cannot open ${quote(path)}: it is over ${describeBytes(LIMITS.fileBytes)}`);
    }
    return info && real;
  } catch (error) {
    // A script may act on the refusal, and no file's digest stands for that.
    recorder.record.unrepeatable ??= "it was refused a file: URL";
    throw error;
  }
}

/** Checks a `file:` URL that a page is loading, and notes it as served. */
export function serveFileUrl(workspace: Workspace, url: URL, recorder: Recorder): void {
  const real = checkFileUrl(workspace, url, recorder);
  let bytes: Uint8Array | undefined;
  try {
    if (real) bytes = Deno.readFileSync(real);
  } catch { /* The browser cannot read it either. */ }
  recorder.noteFile("served", workspace.nameOf(fileURLToPath(url)), bytes);
}
