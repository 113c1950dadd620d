/** Finds what an import in the user's code means, where Node would not: by a tsconfig's paths, or without an ending. */
import fs from "node:fs";
import { dirname, extname, isAbsolute, join, resolve } from "node:path";
import { createPathsMatcher, getTsconfig, parseTsconfig, type TsConfigResult } from "get-tsconfig";
import { memoize } from "../../base/memoize.ts";
import { EXTENSIONS, type LoaderOptions } from "./compile.ts";

const OURS = new Set(["@playwright/test", "playwright/test", "playwright", "playwright-core", "tabspec"]);
/** Its own parts go on finding each other, for the libraries that reach into them. */
const INSIDE_PLAYWRIGHT = /\/node_modules\/(@playwright\/[^/]+|playwright(-core)?)\//;
/** What an import with this ending may be written for. */
const SOURCES: Record<string, string[]> = {
  ".js": [".ts", ".jsx", ".tsx"],
  ".jsx": [".tsx"],
  ".cjs": [".cts"],
  ".mjs": [".mts"],
};

const { realpathSync, statSync } = fs;
const parsed = new Map();

export function meansUs(specifier: string, importer = ""): boolean {
  return OURS.has(specifier) && !INSIDE_PLAYWRIGHT.test(importer);
}

function isFile(path: string): boolean {
  try {
    return !!statSync(path, { throwIfNoEntry: false })?.isFile();
  } catch {
    // A file stands where the path has a folder.
    return false;
  }
}

function fileFor(path: string): string | undefined {
  const ending = extname(path);
  const found = [
    path,
    ...SOURCES[ending]?.map((other) => path.slice(0, -ending.length) + other) ?? [],
    ...[...EXTENSIONS, ".json"].map((added) => path + added),
    // Node knows where a package's own manifest leads.
    ...isFile(join(path, "package.json")) ? [] : EXTENSIONS.map((added) => join(path, `index${added}`)),
  ].find(isFile);
  return found && realpathSync(found);
}

function withReferences(found: TsConfigResult): TsConfigResult[] {
  const others = (found.config.references ?? []).map(({ path }) => resolve(dirname(found.path), path))
    .map((path) => isFile(path) ? path : join(path, "tsconfig.json")).filter(isFile);
  return [found, ...others.map((path) => ({ path, config: parseTsconfig(path, parsed) }))];
}

/** @param from A tsconfig, or a folder for which the nearest counts. */
const matchersFor = memoize((from: string) => {
  const nearest = () =>
    ["tsconfig.json", "jsconfig.json"].flatMap((name) => getTsconfig(from, name, parsed) ?? [])
      .sort((a, b) => b.path.length - a.path.length)[0];
  const found = isFile(from) ? { path: from, config: parseTsconfig(from, parsed) } : nearest();
  return (found ? withReferences(found) : []).flatMap((each) => createPathsMatcher(each) ?? []);
});

/** Undefined leaves it to Node. */
export function resolveImport(specifier: string, importer: string, { tsconfig }: LoaderOptions): string | undefined {
  if (isAbsolute(specifier) || /^\.\.?(\/|$)/.test(specifier)) return fileFor(resolve(dirname(importer), specifier));
  const candidates = matchersFor(tsconfig ?? dirname(importer)).flatMap((match) => match(specifier));
  return candidates.map(fileFor).find(Boolean);
}
