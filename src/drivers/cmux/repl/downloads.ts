import { removeQuietly } from "../../../base/cleanup.ts";
import { messageOf } from "../../../base/errors.ts";
import { describeBytes, LIMITS } from "../../../base/limits.ts";
import type { Body } from "../../../tab/driver.ts";

/** The REPL answers only on this machine, so its files are within our reach. */
async function takeFile(path: string): Promise<Body> {
  try {
    const isTooLarge = (await Deno.stat(path)).size > LIMITS.fileBytes;
    if (isTooLarge) return { missing: "tooLarge", reason: `it is over ${describeBytes(LIMITS.fileBytes)}` };
    return { bytes: await Deno.readFile(path) };
  } catch (error) {
    return { missing: "lost", reason: messageOf(error) };
  } finally {
    await removeQuietly(path);
  }
}

/** Turns the files that cmux downloads for a session into bytes, and takes them out of its temporary folder. */
export class Downloads {
  readonly #unfinished = new Map<number, (body: Body | Promise<Body>) => void>();

  begin(id: number): Promise<Body> {
    return new Promise((resolve) => this.#unfinished.set(id, resolve));
  }

  finish({ id, path, error = "the download broke off" }: { id: number; path?: string; error?: string }): void {
    this.#unfinished.get(id)?.(path ? takeFile(path) : { missing: "failed", reason: error });
    this.#unfinished.delete(id);
  }

  abandon(reason: string): void {
    for (const finish of this.#unfinished.values()) finish({ missing: "incomplete", reason });
    this.#unfinished.clear();
  }
}
