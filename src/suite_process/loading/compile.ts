/** Turns the user's TypeScript and JSX into what this Node runs, and keeps the result for the other processes. */
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import process from "node:process";
import type { TransformFailure } from "esbuild";
import picomatch from "picomatch";
import { VERSION } from "../../base/version.ts";

export type Format = "esm" | "cjs";

export interface LoaderOptions {
  cacheDir: string;
  /** For all files, in place of the nearest. */
  tsconfig?: string;
  /** Globs of files that are loaded as they are. */
  external?: string[];
}

export interface Compiled {
  code: string;
  /** Absent if the file needed no change. */
  map?: string;
}

export const EXTENSIONS = [".js", ".ts", ".jsx", ".tsx", ".cjs", ".mjs", ".cts", ".mts"];

const { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } = fs;
const IS_MODULE = /^\s*(import\b\s*[^\s(.]|export\b)/m;
const formats = new Map<string, Format>();

export function isUsers(path: string, { external = [] }: Partial<LoaderOptions> = {}): boolean {
  const isExternal = () => picomatch(external.map((glob) => `**/${glob.replace(/^\*\*\//, "")}`), { dot: true })(path);
  return !path.includes("/node_modules/") && !(external.length && isExternal());
}

function formatIn(folder: string): Format {
  if (formats.has(folder)) return formats.get(folder)!;
  const manifest = join(folder, "package.json");
  const format = existsSync(manifest)
    ? createRequire(manifest)(manifest).type === "module" ? "esm" : "cjs"
    : dirname(folder) === folder
    ? "cjs"
    : formatIn(dirname(folder));
  formats.set(folder, format);
  return format;
}

export function formatOf(path: string): Format {
  return /\.m[jt]s$/.test(path) ? "esm" : /\.c[jt]s$/.test(path) ? "cjs" : formatIn(dirname(path));
}

function toSyntaxError(path: string, { errors: [first] }: TransformFailure): Error {
  const error = new SyntaxError(first!.text);
  error.stack = `SyntaxError: ${first!.text}\n    at ${path}:${first!.location?.line}:${
    (first!.location?.column ?? 0) + 1
  }`;
  return error;
}

function transform(path: string, source: string, format: Format): Compiled {
  const esbuild: typeof import("esbuild") = createRequire(import.meta.url)("esbuild");
  try {
    const { code, map } = esbuild.transformSync(source, {
      ...{ format, sourcefile: path, sourcemap: true, sourcesContent: false, platform: "node", jsx: "automatic" },
      loader: /\.[cm]?ts$/.test(path) ? "ts" : extname(path) === ".tsx" ? "tsx" : "jsx",
      target: `node${process.versions.node}`,
      supported: { "dynamic-import": true },
      // A page object's fields are set after its constructor's parameters, and may use them.
      tsconfigRaw: { compilerOptions: { useDefineForClassFields: false } },
    });
    return { code, map };
  } catch (error) {
    throw "errors" in Object(error) ? toSyntaxError(path, error as TransformFailure) : error;
  }
}

export function compile(path: string, { cacheDir }: LoaderOptions): Compiled {
  const [source, format] = [new TextDecoder().decode(readFileSync(path)), formatOf(path)];
  if (/\.[cm]?js$/.test(path) && (format === "esm" || !IS_MODULE.test(source))) return { code: source };
  const hash = (text: string) => createHash("sha256").update(text).digest("hex");
  const [file, stamp] = [
    join(cacheDir, hash(path).slice(0, 32)),
    hash([VERSION, process.version, format, source].join()),
  ];
  const kept = existsSync(file) ? readFileSync(file, "utf8") : "";
  if (kept.startsWith(stamp)) return JSON.parse(kept.slice(stamp.length));

  const compiled = transform(path, source, format);
  try {
    mkdirSync(cacheDir, { recursive: true });
    writeFileSync(`${file}.${process.pid}`, stamp + JSON.stringify(compiled));
    renameSync(`${file}.${process.pid}`, file);
  } catch { /* A folder that cannot be written to only costs time. */ }
  return compiled;
}
