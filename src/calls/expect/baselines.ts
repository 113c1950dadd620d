/** Where a baseline is kept, and how it is read and written. */
import { basename, join } from "node:path";
import { identify } from "../../base/digest.ts";
import { TabspecError } from "../../base/errors.ts";
import { describeBytes, LIMITS } from "../../base/limits.ts";
import { quote } from "../../base/text.ts";
import { isInside, realPath } from "../../base/workspace.ts";
import { STDIN_ID } from "../../evidence/file_evidence.ts";
import { policyForFile } from "../../evidence/gates.ts";
import { type SpecRecord, unrepeatedId } from "../../evidence/record.ts";
import { writeAtomically } from "../../evidence/run_folder.ts";
import type { SpecScope } from "../core/scope.ts";

const TITLE_CHARS = 60;

/** How many pictures without a name each spec has compared. */
export const unnamedCounts: WeakMap<SpecRecord, number> = new WeakMap();

export interface Baseline {
  name: string;
  /** Relative to the workspace. */
  path: string;
}

function splitId(id: string): { file: string; title?: string } {
  const [, file = id, title] = /^(.*?\.[cm]?[jt]sx?) > (.*)$/s.exec(id) ?? [];
  return { file: file === STDIN_ID ? "stdin" : file, title };
}

function nextName(record: SpecRecord, extension: string): string {
  const number = (unnamedCounts.get(record) ?? 0) + 1;
  unnamedCounts.set(record, number);
  const { title } = splitId(unrepeatedId(record));
  if (title === undefined) return `screenshot-${number}${extension}`;
  // Titles that differ only in punctuation, in case or at their end must not share a baseline.
  const words = [...title.replace(/[^\p{L}\p{N}]+/gu, "-")].slice(0, TITLE_CHARS).join("").replace(/^-|-$/g, "");
  return `${words}-${identify(new TextEncoder().encode(title)).digest.slice(-6)}-${number}${extension}`;
}

/**
 * @param given A file's name, or the parts of a path.
 * @param kind The extension that it must have.
 * @param options With `isPortable`, all drivers and platforms share it.
 */
export function baselineFor(
  { workspace, recorder, baselines, browser }: SpecScope,
  given?: string | string[],
  kind = ".png",
  options: { isPortable?: boolean } = {},
): Baseline {
  const name = given === undefined ? nextName(recorder.record, kind) : [given].flat().join("/");
  const refuse = (reason: string) =>
    new TabspecError(`Cannot use ${quote(name)} as the name of a baseline: ${reason}`, {
      next: options.isPortable
        ? 'Use a name such as "cart.aria.yml"'
        : 'Use a name such as "cart.png" or ["cart", "empty.png"]',
    });
  if (!name.endsWith(kind)) throw refuse(`it does not end with ${kind}`);
  if (baselines.areTeams) return { name: basename(name), path: workspace.nameOf(workspace.absolute(name)) };
  if (name.split("/").some((part) => /^(\.|$)|[\\\p{Cc}]/u.test(part))) {
    throw refuse("it must stay in the spec's folder of baselines, and no part of it may start with a dot");
  }
  const { file } = splitId(unrepeatedId(recorder.record));
  const folder = baselines.folder === undefined
    ? workspace.absolute(`${file}-snapshots`)
    : join(baselines.folder, `${file.replaceAll("../", "__/")}-snapshots`);
  const suffix = options.isPortable ? "" : `-${browser.backend.name}-${Deno.build.os}`;
  const path = join(folder, `${name.slice(0, name.length - kind.length)}${suffix}${kind}`);
  const real = realPath(path);
  if (!isInside(realPath(folder), real) || !real.endsWith(kind)) throw refuse("it is a link out of its folder");
  return { name, path: workspace.nameOf(path) };
}

/** @returns Undefined if there is none. */
export async function readBaseline(scope: SpecScope, { path }: Baseline): Promise<Uint8Array | undefined> {
  const { workspace, recorder, approvals, gates } = scope;
  const real = workspace.resolve(path, "read", "read the baseline");
  const policy = policyForFile(approvals, workspace, path);
  if (policy !== "allow") recorder.record.unrepeatable ??= `the approval policy for ${path} is ${policy}`;
  await gates.requireApproval({ path, use: "read" }, policy);

  const info = await Deno.stat(real).catch(() => undefined);
  if (!info) return undefined;
  if (info.isFile && info.size <= LIMITS.fileBytes) return await Deno.readFile(real);
  recorder.noteFile("baseline", path, info.isDirectory ? "folder" : undefined);
  const reason = info.isFile
    ? `it is over the limit of ${describeBytes(LIMITS.fileBytes)}`
    : "it is not a regular file";
  throw new TabspecError(`Cannot read the baseline ${quote(path)}: ${reason}`, { next: "Remove it" });
}

export async function writeBaseline(scope: SpecScope, { path }: Baseline, png: Uint8Array): Promise<void> {
  const { workspace, recorder } = scope;
  const real = workspace.resolve(path, "write", "write the baseline");
  recorder.record.unrepeatable ??= "it wrote a baseline";
  await Deno.mkdir(join(real, ".."), { recursive: true });
  // Another spec of the same file may be reading it.
  await writeAtomically(real, png);
  recorder.noteWrite(path, png);
}
