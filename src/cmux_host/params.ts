import * as z from "zod";

export const Fields = z.record(z.string(), z.unknown());

/**
 * A request's params, read with cmux's coercions. Each reader takes aliases and gives the first usable value.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const params = new Params({ text: " ", value: " a ", dx: "7", dy: -2.9 });
 * assert.deepEqual([params.string("text", "value"), params.integer("dx"), params.integer("dy")], ["a", 7, -2]);
 * ```
 */
export class Params {
  readonly fields: Record<string, unknown>;

  constructor(given: unknown) {
    this.fields = Fields.safeParse(given).data ?? {};
  }

  has(name: string): boolean {
    return (this.fields[name] ?? null) !== null;
  }

  /** Trimmed, and empty means missing. */
  string(...names: string[]): string | undefined {
    return this.#first(names, (value) => typeof value === "string" ? value.trim() || undefined : undefined);
  }

  rawString(...names: string[]): string | undefined {
    return this.#first(names, (value) => typeof value === "string" ? value : undefined);
  }

  integer(...names: string[]): number | undefined {
    return this.#first(names, (value) => {
      if (typeof value === "number") return Math.trunc(value);
      return typeof value === "string" && /^[+-]?\d+$/.test(value) ? Number(value) : undefined;
    });
  }

  boolean(...names: string[]): boolean | undefined {
    return this.#first(names, (value) => {
      if (typeof value === "boolean" || typeof value === "number") return Boolean(value);
      if (typeof value !== "string") return undefined;
      if (/^(1|true|yes|on)$/i.test(value.trim())) return true;
      return /^(0|false|no|off)$/i.test(value.trim()) ? false : undefined;
    });
  }

  #first<T>(names: string[], read: (value: unknown) => T | undefined): T | undefined {
    return names.map((name) => read(this.fields[name])).find((value) => value !== undefined);
  }
}
