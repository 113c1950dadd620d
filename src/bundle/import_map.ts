import { isPath } from "./specifiers.ts";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Pairs of a specifier or prefix and its target, the longest first. */
type Entries = [key: string, target: string][];

/** An import map as Deno reads it, where an entry for a `jsr:` or `npm:` package also covers the paths inside it. */
export class ImportMap {
  /** The most specific first; the last has no prefix and holds `imports`. */
  readonly #scopes: [prefix: string, entries: Entries][];

  constructor(map: Record<string, unknown>, base: URL) {
    const scopes = Object.entries(isRecord(map.scopes) ? map.scopes : {})
      .map(([prefix, entries]): [string, Entries] => [URL.parse(prefix, base)?.href ?? prefix, read(entries, base)]);
    this.#scopes = [...scopes.sort(longestFirst), ["", read(map.imports, base)]];
  }

  /** The specifiers that are mapped everywhere. */
  get names(): string[] {
    return this.#scopes.at(-1)?.[1].map(([key]) => key).filter((key) => !key.endsWith("/") && !URL.canParse(key)) ?? [];
  }

  /** What `specifier` stands for in the module at `importer`, if the map says. */
  lookUp(specifier: string, importer: URL): string | undefined {
    const wanted = absolute(specifier, importer);
    const covers = (key: string, text: string) => key === text || (key.endsWith("/") && text.startsWith(key));
    for (const [prefix, entries] of this.#scopes) {
      const entry = !prefix || covers(prefix, importer.href) ? entries.find(([key]) => covers(key, wanted)) : undefined;
      if (entry) return entry[1] + wanted.slice(entry[0].length);
    }
    return undefined;
  }
}

function read(value: unknown, base: URL): Entries {
  const entries = new Map<string, string>();
  for (const [key, target] of Object.entries(isRecord(value) ? value : {})) {
    if (typeof target !== "string") continue;
    entries.set(absolute(key, base), absolute(target, base));
    if (/^(jsr|npm):.*[^/]$/.test(target) && !entries.has(`${key}/`)) entries.set(`${key}/`, `${target}/`);
  }
  return [...entries].sort(longestFirst);
}

function absolute(specifier: string, base: URL): string {
  return isPath(specifier) ? URL.parse(specifier, base)?.href ?? specifier : specifier;
}

function longestFirst([a]: [string, unknown], [b]: [string, unknown]): number {
  return b.length - a.length;
}
