/** A folder of versioned JSON documents, each written atomically. */
import { join } from "node:path";
import * as z from "zod";
import { removeQuietly } from "../../base/cleanup.ts";
import { messageOf } from "../../base/errors.ts";
import { writeAtomically } from "../../evidence/run_folder.ts";
import { entriesOf } from "../../evidence/runs_store.ts";
import { say } from "../../report/terminal.ts";

const FORMAT = 1;
const OUR_TEMPORARY = /\.json\.\d+x\d+\.tmp$/;
/** What is still changing is written this often, which is all that a kill can lose. */
const SAVE_EVERY_MS = 500;

export interface Retention {
  count: number;
  bytes: number;
}

export class Shelf<Document> {
  readonly #schema: z.ZodType<{ content: Document }>;
  readonly #writes = new Map<string, Promise<unknown>>();
  readonly #due = new Map<string, ReturnType<typeof setTimeout>>();

  constructor(readonly folder: string, schema: z.ZodType<Document>) {
    this.#schema = z.object({ format: z.literal(FORMAT), content: schema });
    Deno.mkdirSync(folder, { recursive: true });
  }

  #pathOf(name: string): string {
    return join(this.folder, `${name}.json`);
  }

  /** A file that is damaged, or of another version, is reported and left alone. */
  async read(name: string): Promise<Document | undefined> {
    try {
      return this.#schema.parse(JSON.parse(await Deno.readTextFile(this.#pathOf(name)))).content;
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return undefined;
      say(`Passing over ${this.#pathOf(name)}: it is damaged, or from another version of tabspec`);
    }
  }

  /** For the start, when any temporary file is left from a kill. */
  async names(): Promise<string[]> {
    const names = (await entriesOf(this.folder)).map(({ name }) => name);
    for (const name of names) if (OUR_TEMPORARY.test(name)) await removeQuietly(join(this.folder, name));
    return names.flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
  }

  sizeOf(name: string): number {
    try {
      return Deno.statSync(this.#pathOf(name)).size;
    } catch {
      return 0;
    }
  }

  #inTurn<T>(name: string, change: () => Promise<T>): Promise<T> {
    clearTimeout(this.#due.get(name));
    this.#due.delete(name);
    const done = Promise.resolve(this.#writes.get(name)).then(change).finally(() => {
      if (this.#writes.get(name) === done) this.#writes.delete(name);
    });
    this.#writes.set(name, done);
    return done;
  }

  /** @returns Whether it was written. If not, the user has been told. */
  save(name: string, content: () => Document): Promise<boolean> {
    return this.#inTurn(name, async () => {
      try {
        await writeAtomically(this.#pathOf(name), JSON.stringify({ format: FORMAT, content: content() }));
        return true;
      } catch (error) {
        say(`Cannot write ${this.#pathOf(name)}: ${messageOf(error)}`);
        return false;
      }
    });
  }

  saveSoon(name: string, content: () => Document): void {
    if (!this.#due.has(name)) this.#due.set(name, setTimeout(() => this.save(name, content), SAVE_EVERY_MS));
  }

  remove(name: string): Promise<void> {
    return this.#inTurn(name, () => removeQuietly(this.#pathOf(name)));
  }
}

/** Those of `newestFirst` that are beyond the limits. The newest always stays. */
export function surplusOf<Item extends { bytes: number }>(newestFirst: Item[], { count, bytes }: Retention): Item[] {
  let total = 0;
  return newestFirst.filter((item, age) => ((total += item.bytes) > bytes || age >= count) && age > 0);
}
