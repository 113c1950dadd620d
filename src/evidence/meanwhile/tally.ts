import type { Happening, HappeningKind, MeanwhileRecord } from "./schema.ts";

/** Of each kind. Past this, the first few and the latest stay. */
const KEPT = 20;
const KEPT_FIRST = 10;

export type Sighting = Omit<Happening, "count">;

/** Counts repeats, in bounded space. */
export class Tally {
  readonly #events = new Map<string, Happening>();
  readonly #omitted: { [kind in HappeningKind]?: number } = {};

  /** @param key Equal for repeats. @returns The entry that counts it. */
  add(sighting: Sighting, key: unknown = { ...sighting, earlier: undefined }): Happening {
    const { kind, earlier } = sighting;
    const name = `${kind} ${JSON.stringify(key)}`;
    const known = this.#events.get(name);
    if (known) return Object.assign(known, { count: known.count + 1, earlier: known.earlier && earlier });
    const alike = [...this.#events].filter(([, event]) => event.kind === kind);
    if (alike.length >= KEPT) {
      const [oldName, { count }] = alike[KEPT_FIRST]!;
      this.#events.delete(oldName);
      this.#omitted[kind] = (this.#omitted[kind] ?? 0) + count;
    }
    const entry = { ...sighting, count: 1 };
    this.#events.set(name, entry);
    return entry;
  }

  /** @param complete Gives what is known of an entry only by now. */
  sum(complete: (event: Happening) => Partial<Happening> | undefined = () => undefined): MeanwhileRecord {
    const events = [...this.#events.values()].map((event) =>
      Object.fromEntries(Object.entries({ ...event, ...complete(event) }).filter(([, value]) => value !== undefined))
    );
    return { events: events as Happening[], ...Object.keys(this.#omitted).length && { omitted: { ...this.#omitted } } };
  }
}
