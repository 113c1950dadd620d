/** The files that, on the user's word, decide what the application's server does. */
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { glob } from "tinyglobby";
import { messageOf, UsageError } from "../../base/errors.ts";
import { changeOf } from "../file_evidence.ts";

/** Each run changes these. */
const NEVER = ["**/.git/**", "**/.tabspec/**"];
const OPEN_FILES = 16;

/** The digest of each file, by its path from the workspace. */
export type ServerFiles = Record<string, string>;

function listFiles(root: string, globs: readonly string[]): Promise<string[]> {
  return glob(globs, { cwd: root, dot: true, ignore: NEVER }).then((paths) => paths.sort());
}

/** A server's program may be far larger than a file that a spec reads. */
async function digestOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  using file = await Deno.open(path);
  const buffer = new Uint8Array(Math.min((await file.stat()).size + 1, 2 ** 20));
  for (let size; (size = await file.read(buffer)) !== null;) hash.update(buffer.subarray(0, size));
  return `sha256:${hash.digest("hex")}`;
}

/** The first difference, as in "server/app.js has changed". */
export function firstChange(then: ServerFiles, now: ServerFiles): string | undefined {
  for (const path of Object.keys({ ...then, ...now }).sort()) {
    const change = changeOf(then[path], now[path]);
    if (change) return `${path} ${change}`;
  }
}

export class ServerInputs {
  #files: Promise<ServerFiles> | undefined;

  private constructor(
    readonly root: string,
    readonly globs: readonly string[],
    readonly paths: string[],
    readonly stamp: string,
  ) {}

  /** @throws {UsageError} If a glob matches nothing, since a mistyped one would let every change pass. */
  static async open(root: string, globs: readonly string[]): Promise<ServerInputs> {
    const exceptions = globs.filter((each) => each.startsWith("!"));
    const wanted = globs.filter((each) => !exceptions.includes(each));
    const lists = await Promise.all(wanted.map((each) => listFiles(root, [each, ...exceptions])));
    const empty = wanted.length ? wanted.find((_, i) => !lists[i]!.length) : globs[0];
    if (empty) {
      throw new UsageError(`Cannot use serverInputs: ${JSON.stringify(empty)} matches no file`, {
        next: `Correct it or take it out. Globs start at ${root}`,
      });
    }
    const paths = [...new Set(lists.flat())].sort();
    return new ServerInputs(root, globs, paths, stampOf(root, paths));
  }

  /** They are hashed only once a spec depends on them. @throws {Error} If one cannot be read. */
  files(): Promise<ServerFiles> {
    const entryOf = async (path: string) => [
      path,
      await digestOfFile(join(this.root, path)).catch((error) => {
        throw new Error(`${path} of serverInputs cannot be read (${messageOf(error)})`);
      }),
    ];
    return this.#files ??= pLimit(OPEN_FILES).map(this.paths, entryOf).then(Object.fromEntries);
  }

  /** If so, nobody knows which version a server had. Times only ever forbid reuse. */
  async changedDuringRun(): Promise<boolean> {
    return stampOf(this.root, await listFiles(this.root, this.globs)) !== this.stamp;
  }
}

function stampOf(root: string, paths: string[]): string {
  return JSON.stringify(paths.map((path) => {
    const info = statSync(join(root, path), { throwIfNoEntry: false });
    return [path, info?.size, info?.mtimeMs, info?.ino];
  }));
}
