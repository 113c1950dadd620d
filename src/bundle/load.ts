import { posix } from "node:path";
import type { Loader } from "esbuild";
import { decodeLines } from "../base/text.ts";
import { decodeSource, ImportFailure } from "./bundle_error.ts";
import { placeVariables } from "./own_place.ts";
import { languageOf, tryParse } from "./parse.ts";
import { mayNeedProtection, protect } from "./protect.ts";
import type { Module } from "./resolver.ts";
import { applyEdits, type Edit, Rewrite } from "./rewrite.ts";

const BY_ATTRIBUTE = new Map<string, Loader>([["json", "json"], ["text", "text"], ["bytes", "binary"]]);

/**
 * How to read a module.
 *
 * @param type What the import says in `with { type }`.
 */
export function loaderFor({ url, owner, contentType }: Module, type: string | undefined): Loader {
  if (type !== undefined) {
    const loader = BY_ATTRIBUTE.get(type);
    if (loader) return loader;
    throw new ImportFailure(`the type "${type}" is not supported`, { next: 'Use "json", "text" or "bytes"' });
  }
  const extension = posix.extname(url.pathname);
  const language = languageOf(extension);
  if (contentType?.includes("javascript")) return language === "jsx" ? "jsx" : "js";
  if (language) return language;
  if (contentType?.includes("typescript")) return "ts";
  if (extension === ".json" || contentType?.includes("json")) return "json";
  if (owner && !extension) return "js";
  throw new ImportFailure("it is not JavaScript, TypeScript or JSON", {
    next: owner
      ? "Import a part of the package that is plain JavaScript"
      : 'Add `with { type: "text" }`, or use read()',
  });
}

/** A module's text, made ready for esbuild. */
export function prepare(module: Module, bytes: Uint8Array, loader: Loader): Rewrite {
  const role = module.owner || module.url.protocol !== "file:" ? "package" : "helper";
  // Users cannot save a package again, and a stray byte in one is nearly always in a comment.
  const isStrict = role === "helper" && loader !== "binary";
  const source = isStrict ? decodeSource(module.name, bytes) : { name: module.name, text: decodeLines(bytes) };
  const { text } = source;
  const language = languageOf(`.${loader}`);
  if (!language) return new Rewrite(source);

  // A syntax error is left for esbuild to report.
  const mustParse = mayNeedProtection(text, role) || /\b__(dir|file)name\b/.test(text);
  const program = mustParse ? tryParse(text, language, "unambiguous") : undefined;
  const edits: Edit[] = program ? protect(source, program, role, module.url).edits : [];
  if (text.startsWith("#!")) edits.push({ start: 0, end: 2, text: "//" });
  const locals = program ? placeVariables(source, program, module.url) : "";
  return new Rewrite(source, [locals, ...applyEdits({ start: 0, end: text.length }, edits)]);
}
