import { isBuiltin } from "node:module";

const OURS = new Set(["tabspec", "@playwright/test", "playwright/test"]);

/** What to ask `__tabspec.builtin` for, if `specifier` means a module of the sandbox whatever an import map says. */
export function builtinFor(specifier: string): string | undefined {
  if (OURS.has(specifier)) return "tabspec";
  return specifier.startsWith("node:") && isBuiltin(specifier) ? specifier : undefined;
}

export function isPath(specifier: string): boolean {
  return /^(\.\.?(\/|$)|\/)/.test(specifier);
}

export interface PackageRequest {
  name: string;
  /** A version range or a tag; empty for any version. */
  range: string;
  /** Empty, or with a leading slash. */
  subpath: string;
}

/**
 * Splits a bare specifier, or what follows `npm:` or `jsr:`.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.deepEqual(parsePackage("@std/assert@^1/equals"), { name: "@std/assert", range: "^1", subpath: "/equals" });
 * ```
 */
export function parsePackage(text: string): PackageRequest | undefined {
  const found = /^((?:@[\w.~-]+\/)?\.?[\w~-][\w.~-]*)(?:@([^/]+))?(\/.*)?$/.exec(text);
  return found?.[1] ? { name: found[1], range: found[2] ?? "", subpath: found[3] ?? "" } : undefined;
}
