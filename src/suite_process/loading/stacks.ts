/** Gives stack traces the lines of the user's own files, and reads places from them. */
import { dirname, extname } from "node:path";
import { fileURLToPath } from "node:url";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { memoize } from "../../base/memoize.ts";
import type { Location, TestError } from "../../protocol/suite_events.ts";
import { frames, stackOf } from "../../sandbox/child/stack.ts";
import { EXTENSIONS, isUsers } from "./compile.ts";
import type { Loader } from "./loader.ts";

const OUR_FOLDER = `${dirname(fileURLToPath(import.meta.url))}/`;
const PLACE = /^\s+at (?:.*? \(|async )?((?:file:\/\/)?\/.*):(\d+):(\d+)\)?$/;

function pathOf(name: string): string {
  return name.startsWith("file:") ? fileURLToPath(name) : name;
}

/** Node's own support for source maps would also read those of every package that is loaded. */
export function mapStacks(loader: Loader): void {
  const mapOf = memoize((path: string) => {
    const isCompiled = path.startsWith("/") && isUsers(path, loader.options) && EXTENSIONS.includes(extname(path));
    try {
      const map = isCompiled && loader.compiled(path).map;
      return map ? new TraceMap(map) : undefined;
    } catch {
      // It has been changed or removed since.
      return undefined;
    }
  });
  const ours: typeof Error.prepareStackTrace = Error.prepareStackTrace = (error, sites) => {
    const lines = sites.flatMap((site) => {
      const name = site.getFileName() ?? "";
      const path = pathOf(name);
      if (path.startsWith(OUR_FOLDER) || path.startsWith("node:internal/")) return [];
      const map = mapOf(path);
      const at = map && originalPositionFor(map, { line: site.getLineNumber()!, column: site.getColumnNumber()! - 1 });
      const text = `${site}`.replace(name, () => path);
      return `\n    at ${at?.line ? text.replace(/:\d+:\d+(?=\)?$)/, `:${at.line}:${at.column + 1}`) : text}`;
    });
    return Error.prototype.toString.call(error) + lines.join("");
  };
  // A stack is written when it is first read, and by then a package may have put its own writer in place.
  frames.stackOf = (error) => {
    const theirs = Error.prepareStackTrace;
    Error.prepareStackTrace = ours;
    try {
      return error?.stack;
    } finally {
      Error.prepareStackTrace = theirs;
    }
  };
  frames.placeOf = (frame) => {
    const [, name, line, column] = PLACE.exec(frame) ?? [];
    return name ? [+line!, +column!, pathOf(name)] : undefined;
  };
}

/** The innermost of the user's own, or else of a package's. */
export function locationOf(site: unknown): Location | undefined {
  const all = stackOf(site);
  const [line, column, file] = all.find(([, , file]) => isUsers(file!)) ?? all[0] ?? [];
  return file ? { file, line: line!, column: column! } : undefined;
}

export function toTestError(thrown: unknown, depth = 0): TestError {
  if (!(thrown instanceof Error)) return { value: Deno.inspect(thrown) };
  const message = `${thrown.name}: ${thrown.message}`;
  const below = `${thrown.stack}`.split("\n").filter((line) => /^\s+at /.test(line) && !message.includes(line));
  const cause = thrown.cause !== undefined && depth < 5 ? toTestError(thrown.cause, depth + 1) : undefined;
  return { message, stack: [message, ...below].join("\n"), ...cause && { cause } };
}
