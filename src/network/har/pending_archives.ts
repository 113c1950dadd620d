import type { Context } from "../../browser/context.ts";

/** The HAR files that are to be saved when their context is closed, or else when the spec ends. */
export class PendingArchives {
  readonly #all = new Set<{ context: Context; save(): Promise<void> }>();

  get isEmpty(): boolean {
    return !this.#all.size;
  }

  add(context: Context, save: () => Promise<void>): void {
    this.#all.add({ context, save });
  }

  /** Without `context`, all that are left. One that fails does not keep the others from being saved. */
  async save(context?: Context): Promise<void> {
    const failures: unknown[] = [];
    for (const each of this.#all) {
      if ((context ?? each.context) !== each.context) continue;
      this.#all.delete(each);
      await each.save().catch((error) => failures.push(error));
    }
    if (failures.length) throw failures[0];
  }
}
