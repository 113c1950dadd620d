/** What this process has yet to undo in one cmux, kept in a file so that a later run can do it if this one is killed. */
import { join } from "node:path";
import * as z from "zod";
import { cacheFolder, thisMachine } from "../../install/machine.ts";
import { parseJson } from "./socket/mod.ts";
import { uuid } from "./surface.ts";

/** No other profile is ever deleted, whatever a file says. */
export const THROWAWAY_NAME = /^tabspec-[0-9a-f]{8}-for-(.+)$/;

const debtsSchema = z.object({
  format: z.literal(1),
  address: z.string(),
  surfaces: z.array(uuid),
  profiles: z.array(z.string().regex(THROWAWAY_NAME)),
  /** The user's default profile, while ours may have taken its place. */
  usersDefault: z.string().optional(),
});
type Debts = z.infer<typeof debtsSchema>;

/** A run goes on without a ledger where the disk is full or read-only, and others' files may go at any time. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export class Ledger implements Disposable {
  readonly #folder: string | undefined;
  readonly #name = `${crypto.randomUUID()}.json`;
  readonly #debts: Debts;
  /** Locked for as long as we live. The system lets go of it however that ends. */
  #file: Deno.FsFile | undefined;
  #length = 0;

  constructor(address: string) {
    const cache = cacheFolder(thisMachine());
    this.#folder = cache && join(cache, "tabspec", "cmux");
    this.#debts = { format: 1, address, surfaces: [], profiles: [] };
  }

  get debts(): Readonly<Debts> {
    return this.#debts;
  }

  add(kind: "surfaces" | "profiles", item: string): void {
    this.#debts[kind] = [...new Set([...this.#debts[kind], item])];
    this.#save();
  }

  remove(kind: "surfaces" | "profiles", item: string): void {
    this.#debts[kind] = this.#debts[kind].filter((each) => each !== item);
    this.#save();
  }

  setUsersDefault(id: string | undefined): void {
    if (id === this.#debts.usersDefault) return;
    this.#debts.usersDefault = id;
    this.#save();
  }

  /** The default profile that this run or another has yet to restore. */
  findUsersDefault(): string | undefined {
    return this.#debts.usersDefault ?? this.#others().find(({ debts }) => debts.usersDefault)?.debts.usersDefault;
  }

  /** Takes over the debts of runs that have ended. */
  inherit(): void {
    for (const { path, debts } of this.#others()) {
      ifPossible(() => {
        using file = Deno.openSync(path, { write: true });
        if (!file.tryLockSync(true)) return;
        this.#debts.surfaces.push(...debts.surfaces);
        this.#debts.profiles.push(...debts.profiles);
        this.#debts.usersDefault ??= debts.usersDefault;
        this.#save();
        Deno.removeSync(path);
      });
    }
  }

  #others(): { path: string; debts: Debts }[] {
    const entries = ifPossible(() => [...Deno.readDirSync(this.#folder!)]) ?? [];
    return entries.filter(({ name, isFile }) => isFile && name !== this.#name).flatMap(({ name }) => {
      const path = join(this.#folder!, name);
      const debts = ifPossible(() => parseJson(Deno.readTextFileSync(path), debtsSchema));
      return debts?.address === this.#debts.address ? { path, debts } : [];
    });
  }

  #save(): void {
    ifPossible(() => {
      if (!this.#folder) return;
      if (!this.#file) {
        Deno.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
        this.#file = Deno.openSync(join(this.#folder, this.#name), { create: true, write: true });
        this.#file.lockSync(true);
      }
      // One write that covers the last, so that a kill never leaves half a file.
      const text = JSON.stringify(this.#debts).padEnd(this.#length);
      this.#length = text.length;
      this.#file.seekSync(0, Deno.SeekMode.Start);
      this.#file.writeSync(new TextEncoder().encode(text));
    });
  }

  [Symbol.dispose](): void {
    const { surfaces, profiles, usersDefault } = this.#debts;
    const isSettled = !surfaces.length && !profiles.length && !usersDefault;
    if (isSettled) ifPossible(() => Deno.removeSync(join(this.#folder!, this.#name)));
    this.#file?.close();
    this.#file = undefined;
  }
}
