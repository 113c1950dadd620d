import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { decodeText } from "../base/text.ts";
import type { Workspace } from "../base/workspace.ts";
import { errorAt, ImportFailure } from "./bundle_error.ts";
import { ImportMap, isRecord } from "./import_map.ts";
import { readFile } from "./packages.ts";

/** What we use of a workspace's `deno.json`. */
export interface DenoConfig {
  importMap: ImportMap;
  jsx: { jsx?: "automatic"; jsxImportSource?: string; jsxFactory?: string; jsxFragment?: string };
  /** The bytes that it came from, by file name. */
  files: Map<string, Uint8Array>;
}

export function readDenoConfig(workspace: Workspace): DenoConfig {
  const files = new Map<string, Uint8Array>();
  const readJson = (path: string) => {
    const name = workspace.nameOf(path);
    const bytes = readFile(workspace.resolve(name, "read", "import"), name);
    files.set(name, bytes);
    const text = decodeText(bytes);
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!errors[0]) return isRecord(value) ? value : {};
    const reason = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
    throw errorAt({ name, text }, errors[0].offset, {
      message: `Cannot parse ${name}: ${reason}`,
      next: "Correct the JSON: imports are looked up in this file",
    });
  };

  const path = ["deno.json", "deno.jsonc"].map((name) => join(workspace.root, name)).find((path) => existsSync(path));
  const config = path ? readJson(path) : {};
  const base = pathToFileURL(path ?? join(workspace.root, "deno.json"));
  let importMap = new ImportMap(config, base);
  if (typeof config.importMap === "string" && !config.imports && !config.scopes) {
    const url = URL.parse(config.importMap, base);
    if (url?.protocol !== "file:" || url.host) {
      throw new ImportFailure('the "importMap" of deno.json is not a local file', {
        next: 'Copy its entries into "imports"',
      });
    }
    importMap = new ImportMap(readJson(fileURLToPath(url)), url);
  }

  const options = isRecord(config.compilerOptions) ? config.compilerOptions : {};
  const text = (value: unknown) => typeof value === "string" ? value : undefined;
  const jsx: DenoConfig["jsx"] = /^(react-jsx|precompile)/.test(text(options.jsx) ?? "")
    ? { jsx: "automatic", jsxImportSource: text(options.jsxImportSource) }
    : { jsxFactory: text(options.jsxFactory), jsxFragment: text(options.jsxFragmentFactory) };
  return { importMap, jsx, files };
}
