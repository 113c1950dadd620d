import { join } from "node:path";
import { identify } from "../../base/digest.ts";
import { EnvironmentError, messageOf, UsageError } from "../../base/errors.ts";
import { writeAtomically } from "../../evidence/run_folder.ts";
import { entriesOf } from "../../evidence/runs_store.ts";
import { DATA_FOLDER } from "./model.ts";
import { PAGE_START } from "./page.ts";

const PAGE_FILE = "index.html";
const OUR_FILE = /^[0-9a-f]{32}\.(js|png|jpg|gif|webp)(\.\w+\.tmp)?$/;

function refusal(path: string, cause: string): UsageError {
  return new UsageError(`Cannot write the report to ${path}: ${cause}`, { next: "Choose another folder with --out" });
}

function failure(path: string, error: unknown): Error {
  if (error instanceof Deno.errors.NotADirectory || error instanceof Deno.errors.AlreadyExists) {
    return refusal(path, "a file is in the way");
  }
  return new EnvironmentError(`Cannot write the report to ${path}: ${messageOf(error)}`, {
    next: "Choose another folder with --out",
  });
}

/**
 * Writes a report's files, and touches no others. Data files are named by content and the page goes in last,
 * so an earlier report there stays whole until the new one is.
 */
export class ReportFolder {
  readonly #names = new Set<string>();

  private constructor(readonly path: string) {}

  /** @throws {UsageError} If something that is not ours is in the way. @throws {EnvironmentError} */
  static async create(path: string): Promise<ReportFolder> {
    const [page, data] = await Promise.all(
      [PAGE_FILE, DATA_FOLDER].map((name) => Deno.lstat(join(path, name)).catch(() => undefined)),
    );
    const text = page?.isFile ? await Deno.readTextFile(join(path, PAGE_FILE)).catch(() => "") : "";
    if (page && !text.startsWith(PAGE_START)) throw refusal(path, `its ${PAGE_FILE} is not a tabspec report`);
    if (data && !data.isDirectory) throw refusal(path, `its ${DATA_FOLDER} is a file or a link`);
    await Deno.mkdir(join(path, DATA_FOLDER), { recursive: true }).catch((error) => {
      throw failure(path, error);
    });
    return new ReportFolder(path);
  }

  /** @returns The file's name within the data folder. */
  async put(bytes: Uint8Array, extension: string): Promise<string> {
    return await this.putAs(`${identify(bytes).digest.slice(-32)}.${extension}`, bytes);
  }

  /** @param name One that only these bytes can have. */
  async putAs(name: string, bytes: Uint8Array): Promise<string> {
    if (!this.#names.has(name)) {
      this.#names.add(name);
      await this.#write(join(DATA_FOLDER, name), bytes);
    }
    return name;
  }

  /** Writes the page, and removes what only an earlier report needed. @returns The page's path. */
  async finish(html: string): Promise<string> {
    await this.#write(PAGE_FILE, html);
    const data = join(this.path, DATA_FOLDER);
    for (const { name, isFile } of await entriesOf(data)) {
      if (isFile && OUR_FILE.test(name) && !this.#names.has(name)) await Deno.remove(join(data, name)).catch(() => {});
    }
    return join(this.path, PAGE_FILE);
  }

  async #write(name: string, content: Uint8Array | string): Promise<void> {
    await writeAtomically(join(this.path, name), content).catch((error) => {
      throw failure(this.path, error);
    });
  }
}
