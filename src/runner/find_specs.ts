import { Buffer } from "node:buffer";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, PermissionError, TabspecError, UsageError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { statOf } from "../base/stat_of.ts";
import { suggest } from "../base/suggest.ts";
import { decodeText, quote } from "../base/text.ts";
import { isInside, realPath, type Workspace } from "../base/workspace.ts";
import { STDIN_ID } from "../evidence/file_evidence.ts";
import type { Settings } from "../config/settings.ts";

/** Each piece of a script makes us look through all of it, which must not go on for ever. */
const SCANNED_BYTES = 256 * 1024;
export const SPEC_NAME = /\.spec\.(ts|js|mjs)$/;
const SCRIPT_NAME = /\.([cm]?[jt]s|[jt]sx)$/;

export interface SpecSource {
  /** The file's path in the workspace. */
  id: string;
  /** If given, only the tests that are declared on these lines are wanted. */
  lines?: number[];
  /** @param onText Sees the script so far, while it is still arriving. */
  load(onText?: (soFar: string) => void): Promise<Uint8Array>;
}

function* specsUnder(folder: string, seen = new Set<string>()): Generator<string> {
  if (seen.has(realPath(folder))) return;
  seen.add(realPath(folder));
  for (const entry of Deno.readDirSync(folder)) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    const path = join(folder, entry.name);
    const isFolder = entry.isSymlink ? statOf(path)?.isDirectory : entry.isDirectory;
    if (isFolder) yield* specsUnder(path, seen);
    else if (SPEC_NAME.test(entry.name)) yield path;
  }
}

async function expand(given: string, base: string): Promise<string[]> {
  const path = resolve(base, given);
  const info = statOf(path);
  if (info?.isDirectory) return [...specsUnder(path)];
  if (info && !SCRIPT_NAME.test(path)) {
    throw new UsageError(`Cannot run ${quote(given)}: a spec is a .ts, .js or .mjs file`);
  }
  if (info) return [path];
  if (!/[*?[{]/.test(given)) return [];
  const { glob } = await import("tinyglobby");
  const matches = await glob(given, { cwd: base, absolute: true, ignore: ["**/node_modules/**"] });
  // A glob that names no kind of file, or names specs among others, must not run helpers as if they were specs.
  const specs = matches.filter((match) => SPEC_NAME.test(match));
  return specs.length || !SCRIPT_NAME.test(given) ? specs : matches;
}

function noSpecs(given: string, base: string): UsageError {
  const path = resolve(base, given);
  const isMissing = !statOf(path) && !/[*?[{]/.test(given);
  const siblings = isMissing && statOf(dirname(path))?.isDirectory ? [...Deno.readDirSync(dirname(path))] : [];
  const meant = suggest(basename(path), siblings.map(({ name }) => name));
  return new UsageError(`No specs found in ${quote(given)}${isMissing ? ": there is no such file or folder" : ""}`, {
    next: meant
      ? `Did you mean ${quote(join(dirname(given), meant))}?`
      : "Specs are named *.spec.ts, *.spec.js or *.spec.mjs. Put one under specs/, or pass its path",
  });
}

function tooLarge(id: string): TabspecError {
  return new TabspecError(`Cannot run ${id}: it is over the limit of ${describeBytes(LIMITS.scriptBytes)}`, {
    next: "Move data into a file, and read() it",
  });
}

export function fileSource(workspace: Workspace, path: string): SpecSource {
  let real: string;
  try {
    real = workspace.resolve(path, "read", "run");
  } catch (error) {
    if (!(error instanceof PermissionError)) throw error;
    throw new UsageError(error.message, {
      next: `Run tabspec from the spec's own project, or move it into ${workspace.root}`,
    });
  }
  const id = workspace.nameOf(isInside(workspace.root, path) ? path : real);
  return {
    id,
    async load() {
      if ((statOf(real)?.size ?? 0) > LIMITS.scriptBytes) throw tooLarge(id);
      return await Deno.readFile(real).catch((error) =>
        Promise.reject(new TabspecError(`Cannot read ${id}: ${messageOf(error)}`))
      );
    },
  };
}

/** Read once, whoever asks and however often. */
function stdinSource(): SpecSource {
  const watchers: ((soFar: string) => void)[] = [];
  let soFar = "";
  let reading: Promise<Uint8Array> | undefined;
  const read = async () => {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    let size = 0;
    for await (const chunk of Deno.stdin.readable) {
      if ((size += chunk.length) > LIMITS.scriptBytes) throw tooLarge(STDIN_ID);
      chunks.push(chunk);
      if (size > SCANNED_BYTES) continue;
      // The last character may be only partly here.
      soFar = decodeText(Buffer.concat(chunks)).replace(/\ufffd$/, "");
      for (const watcher of watchers) watcher(soFar);
    }
    if (size) return new Blob(chunks).bytes();
    throw new UsageError("No specs found: standard input is empty", {
      next: "Pipe a script in: tabspec run - < script.ts",
    });
  };
  return {
    id: STDIN_ID,
    load(onText) {
      if (onText) watchers.push(onText);
      if (soFar) onText?.(soFar);
      return reading ??= read();
    },
  };
}

/**
 * The spec files that `paths` name, sorted by id.
 *
 * @throws {UsageError} If any path gives none: a typo must not shrink a run unnoticed.
 */
export async function findSpecs(
  paths: string[],
  { workspace, specs }: Settings,
  cwd: string,
): Promise<SpecSource[]> {
  const sources = new Map<string, SpecSource>();
  const base = paths.length ? cwd : workspace.root;
  for (const written of paths.length ? paths : specs) {
    const [, given = written, line] = /^(.*\.[cm]?[jt]sx?):(\d+)(?::\d+)?$/.exec(written) ?? [];
    const found = given === "-"
      ? [stdinSource()]
      : (await expand(given, base)).map((path) => fileSource(workspace, path));
    if (!found.length) throw noSpecs(given, base);
    for (const source of found) {
      const earlier = sources.has(source.id) ? sources.get(source.id)!.lines : [];
      sources.set(source.id, { ...source, lines: line && earlier ? [...earlier, Number(line)] : undefined });
    }
  }
  return [...sources.values()].sort((a, b) => a.id < b.id ? -1 : 1);
}
