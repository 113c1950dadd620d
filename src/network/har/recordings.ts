/** A folder of recordings: one file for each spec, and any that other tools wrote. */
import { dirname, join } from "node:path";
import { identify } from "../../base/digest.ts";
import { EnvironmentError, messageOf, UsageError } from "../../base/errors.ts";
import { describeBytes, LIMITS } from "../../base/limits.ts";
import { memoize } from "../../base/memoize.ts";
import { statOf } from "../../base/stat_of.ts";
import { isInside, realPath, type Workspace } from "../../base/workspace.ts";
import { toFileRecord } from "../../evidence/file_evidence.ts";
import type { FileRecord, SpecRecord } from "../../evidence/record.ts";
import { writeAtomically } from "../../evidence/run_folder.ts";
import { readHar, type Recording } from "./read_har.ts";
import { type HarOptions, isSameRecording, writeHar } from "./write_har.ts";

/**
 * The hash keeps ids apart that differ only in punctuation or case.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.match(fileNameFor("specs/cart.spec.ts > adds / removes"), /^specs-cart-adds-removes-\w{8}\.har$/);
 * ```
 */
export function fileNameFor(id: string): string {
  const words = id.normalize().replace(/\.spec\.\w+/, "").replace(/[^\p{L}\p{N}_]+/gu, "-").replace(/^-|-$/g, "");
  return `${[...words].slice(0, 60).join("")}-${
    identify(new TextEncoder().encode(id.normalize())).digest.slice(7, 15)
  }.har`;
}

export interface FoundRecording extends Recording {
  name: string;
  /** All that was read, or looked for, to find it. */
  files: FileRecord[];
  /** Set if it is made of other specs' recordings. */
  isShared?: boolean;
}

/** The recordings that one run replays. */
export class Recordings {
  readonly #loadShared = memoize((path: string) => this.#load(path));
  /** The HAR files, sorted. */
  readonly paths: string[];

  /** @param path A folder, or one file for all specs. @throws {UsageError} */
  constructor(readonly path: string, readonly workspace: Workspace) {
    const info = statOf(path);
    this.paths = info?.isDirectory
      ? [...Deno.readDirSync(path)].filter(({ name }) => /^[^.].*\.har$/i.test(name)).map(({ name }) =>
        join(path, name)
      ).sort()
      : [path];
    if (info && this.paths.length) return;
    throw new UsageError(`Cannot replay ${path}: ${info ? "it holds no .har file" : "there is no such folder"}`, {
      next: "Make recordings first, with --record <dir>",
    });
  }

  /** The spec's own recording if there is one, else all of them together. @throws {UsageError} */
  find(id: string): FoundRecording {
    const own = join(this.path, fileNameFor(id));
    if (this.paths.includes(own)) return this.#load(own);
    if (this.paths[0] === this.path) return this.#loadShared(this.path);
    const all = this.paths.map(this.#loadShared);
    return {
      name: all.length === 1 ? all[0]!.name : this.workspace.nameOf(this.path),
      files: [toFileRecord(this.workspace.nameOf(own), undefined), ...all.flatMap(({ files }) => files)],
      exchanges: all.flatMap(({ exchanges }) => exchanges),
      sockets: all.flatMap(({ sockets }) => sockets),
      hasAllSockets: all.every(({ hasAllSockets }) => hasAllSockets),
      baseUrl: all[0]!.baseUrl,
      ignored: {
        params: all.flatMap(({ ignored }) => ignored.params),
        fields: all.flatMap(({ ignored }) => ignored.fields),
      },
      readsRace: all.some(({ readsRace }) => readsRace),
      isShared: all.some(({ isOurs }) => isOurs),
      isOurs: false,
    };
  }

  #load(path: string): FoundRecording {
    const files: FileRecord[] = [];
    const read = (file: string) => {
      const info = statOf(file);
      if (!info?.isFile) throw new Error("there is no such file");
      if (info.size > LIMITS.recordingBytes) {
        throw new Error(`it is over the limit of ${describeBytes(LIMITS.recordingBytes)}`);
      }
      const bytes = Deno.readFileSync(file);
      files.push(toFileRecord(this.workspace.nameOf(file), bytes));
      return bytes;
    };
    const readAttachment = (name: string) => {
      const file = join(dirname(path), name);
      if (isInside(realPath(dirname(path)), realPath(file)) && !/(^|\/)\./.test(name)) return read(file);
      throw new Error(`${name} is not an ordinary file in the recording's folder`);
    };
    const name = this.workspace.nameOf(path);
    try {
      return { ...readHar(name, read(path), readAttachment), name, files };
    } catch (error) {
      throw error instanceof UsageError ? error : new UsageError(`Cannot replay ${name}: ${messageOf(error)}`);
    }
  }
}

/** @returns What the reader of the run should know, if anything. @throws {EnvironmentError} */
export async function saveRecording(
  folder: string,
  spec: SpecRecord,
  options: HarOptions,
): Promise<string | undefined> {
  const path = join(folder, fileNameFor(spec.id));
  const earlier = await Deno.readTextFile(path).catch(() => undefined);
  // A server that is down must not cost the user their recordings.
  if (earlier && spec.status !== "passed") return "Its earlier recording was kept, since it did not pass";
  const text = await writeHar(spec, options);
  try {
    await Deno.mkdir(folder, { recursive: true });
    if (!earlier || !isSameRecording(earlier, text)) await writeAtomically(path, text);
  } catch (error) {
    throw new EnvironmentError(`Cannot write the recording ${path}: ${messageOf(error)}`, {
      next: "Choose another folder for --record",
    });
  }
  if (text.includes('\n        "_missing": ')) return "Its recording lacks some responses, which are marked _missing";
}
