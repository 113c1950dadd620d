import { join } from "node:path";
import { removeQuietly } from "../base/cleanup.ts";
import { type Content, identify } from "../base/digest.ts";
import { DamagedRunError, EnvironmentError, messageOf, UsageError } from "../base/errors.ts";
import { indentedJson } from "../base/json_depth.ts";
import { memoize } from "../base/memoize.ts";
import { claimRunFolder, makeRunFolder } from "./folder_lock.ts";
import { attemptsOf, type RunRecord } from "./record.ts";
import { sealed } from "./seal.ts";

export const RECORD_FILE = "run.json";
const BLOB_NAME = /^[0-9a-f]{64}(\.\w+\.tmp)?$/;

/** Readers see the old content or the new, never a part. */
export async function writeAtomically(path: string, content: Uint8Array | string): Promise<void> {
  const temporary = `${path}.${Deno.pid}x${nextTemporary++}.tmp`;
  try {
    await Deno.writeFile(temporary, typeof content === "string" ? new TextEncoder().encode(content) : content);
    await Deno.rename(temporary, path);
  } catch (error) {
    await removeQuietly(temporary);
    throw error;
  }
}
let nextTemporary = 0;

/** Its path within a run folder. */
export function blobName(digest: string): string {
  return `blobs/${digest.replace("sha256:", "")}`;
}

export function blobPath(folder: string, digest: string): string {
  return join(folder, blobName(digest));
}

/** Reads each blob of a run folder at most once. */
export function blobReader(folder: string): (digest: string) => Promise<Uint8Array> {
  return memoize(async (digest: string) => {
    const path = blobPath(folder, digest);
    const bytes = await Deno.readFile(path).catch(() => undefined);
    if (bytes && identify(bytes).digest === digest) return bytes;
    throw new DamagedRunError(`${path} is ${bytes ? "damaged" : "missing"}`, {
      next: "tabspec verify <run> lists all that is wrong with a run",
    });
  });
}

/** The pictures that an earlier run in `folder` made. @throws {UsageError} If its run.json is not one of ours. */
async function earlierPictures(folder: string): Promise<string[] | undefined> {
  const text = await Deno.readTextFile(join(folder, RECORD_FILE)).catch(() => undefined);
  if (text === undefined) return undefined;
  try {
    const { format, specs } = JSON.parse(text) as RunRecord;
    if (typeof format === "number") {
      return specs.flatMap(attemptsOf).flatMap(({ screenshots }) => screenshots.flatMap(({ file }) => file ?? []));
    }
  } catch { /* Refused below. */ }
  throw new UsageError(`Cannot write the run to ${folder}: its ${RECORD_FILE} is not a tabspec run`, {
    next: "Choose another --out",
  });
}

/**
 * Writes a run folder. Blobs go in as they come, and `run.json` goes in last and at once,
 * so a folder either has a whole run or has no `run.json`. An earlier run there stays whole until then.
 * No other run can begin there before this one is finished, abandoned or disposed of.
 */
export class RunFolder implements Disposable {
  readonly #blobs = new Map<string, Promise<void>>();
  /** The digest of each, by its path within the folder. */
  readonly #pictures = new Map<string, string>();
  #failure: unknown;

  private constructor(
    readonly path: string,
    readonly earlier: string[] | undefined,
    readonly isNew: boolean,
    readonly claim: Disposable,
  ) {}

  static async create(path: string): Promise<RunFolder> {
    const existing = await Deno.stat(path).catch(() => undefined);
    using held = new DisposableStack();
    held.use(await claimRunFolder(path));
    const earlier = await earlierPictures(path);
    await makeRunFolder(path, join(path, "blobs"));
    return new RunFolder(path, earlier, !existing, held.move());
  }

  [Symbol.dispose](): void {
    this.claim[Symbol.dispose]();
  }

  /** Stores `bytes` in the background. @param content Theirs, if they have been hashed already. */
  put(bytes: Uint8Array, content: Content = identify(bytes)): Content {
    if (!this.#blobs.has(content.digest)) {
      const writing = writeAtomically(blobPath(this.path, content.digest), bytes);
      this.#blobs.set(content.digest, writing.catch((error) => void (this.#failure ??= error)));
    }
    return content;
  }

  /** Gives a stored picture a second name, which image viewers understand. @returns That name, within the folder. */
  async namePicture(digest: string, name: string): Promise<string> {
    let file = `screenshots/${name}`;
    while (this.#pictures.has(file)) file = file.replace(/\.png$/, "_.png");
    this.#pictures.set(file, digest);
    const [blob, target] = [blobPath(this.path, digest), join(this.path, file)];
    await Promise.all([this.#blobs.get(digest), Deno.mkdir(join(this.path, "screenshots"), { recursive: true })]);
    if (this.earlier) await removeQuietly(target);
    await Deno.link(blob, target).catch(async () => {
      await removeQuietly(target);
      await Deno.copyFile(blob, target);
    });
    return file;
  }

  /** Resolves when the blobs so far are on disk. */
  async flush(): Promise<void> {
    await Promise.all(this.#blobs.values());
  }

  /** Takes back what was written, unless an earlier run is there and may share it. */
  async abandon(): Promise<void> {
    using _claim = this.claim;
    await this.flush();
    if (this.earlier) return;
    const files = [
      ...[...this.#blobs.keys()].map((digest) => blobPath(this.path, digest)),
      ...[...this.#pictures.keys()].map((file) => join(this.path, file)),
    ];
    // Not recursive, so a folder goes only if it is empty.
    const folders = [join(this.path, "blobs"), join(this.path, "screenshots"), ...this.isNew ? [this.path] : []];
    for (const path of [...files, ...folders]) await Deno.remove(path).catch(() => {});
  }

  /** @returns The record as it was written, with its seal. @throws {EnvironmentError} */
  async finish(unsealed: RunRecord): Promise<RunRecord> {
    using _claim = this.claim;
    const blobs = [...this.#blobs.keys()].sort().map((digest) => [blobName(digest), digest]);
    const record = sealed(unsealed, Object.fromEntries([...blobs, ...this.#pictures]));
    await this.flush();
    try {
      if (this.#failure) throw this.#failure;
      await writeAtomically(join(this.path, RECORD_FILE), `${indentedJson(record, 1)}\n`);
    } catch (error) {
      throw new EnvironmentError(`Cannot write the run to ${this.path}: ${messageOf(error)}`, {
        next: "Free some space, or choose another --out",
      });
    }
    if (this.earlier) await this.#removeEarlier(this.earlier);
    return record;
  }

  async #removeEarlier(pictures: string[]): Promise<void> {
    for (const file of pictures) {
      if (/^screenshots\/[^/]+\.png$/.test(file) && !this.#pictures.has(file)) {
        await removeQuietly(join(this.path, file));
      }
    }
    for await (const { name } of Deno.readDir(join(this.path, "blobs"))) {
      if (BLOB_NAME.test(name) && !this.#blobs.has(`sha256:${name}`)) {
        await removeQuietly(join(this.path, "blobs", name));
      }
    }
  }
}
