/** The run folders in an `out` that serves many runs. */
import { join } from "node:path";

export class NumberedFolders implements Disposable {
  readonly #made: string[] = [];
  #last: number | undefined;

  constructor(readonly out: string) {}

  #highest(): number {
    const numbers = [...Deno.readDirSync(this.out)].filter(({ name }) => /^\d{1,15}$/.test(name));
    return numbers.reduce((highest, { name }) => Math.max(highest, Number(name)), 0);
  }

  /** A folder that no run has had. It is made at once, so that another process with this `out` passes it over. */
  next(): string {
    try {
      Deno.mkdirSync(this.out, { recursive: true });
      this.#last ??= this.#highest();
    } catch {
      // Whoever writes the run meets the same fault, and explains it.
      this.#last ??= 0;
    }
    while (true) {
      const folder = join(this.out, `${++this.#last}`);
      try {
        Deno.mkdirSync(folder);
        this.#made.push(folder);
        return folder;
      } catch (error) {
        if (!(error instanceof Deno.errors.AlreadyExists)) return folder;
      }
    }
  }

  /** Removes those of runs that never began. */
  [Symbol.dispose](): void {
    for (const folder of this.#made) {
      try {
        Deno.removeSync(folder);
      } catch { /* It is not empty. */ }
    }
  }
}
