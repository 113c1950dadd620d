/** Finds a project's test files, and reads the command line's filters for them. */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { extname, join } from "node:path";
import picomatch from "picomatch";
import { memoize } from "../../base/memoize.ts";
import type { Location } from "../../protocol/suite_events.ts";
import type { FullProject, Matching } from "../config/full_config.ts";
import { EXTENSIONS } from "../loading/compile.ts";

export interface FileFilter extends Partial<Omit<Location, "file">> {
  path: RegExp;
}

/** In the order in which they run. */
const filesUnder: (folder: string) => string[] = memoize((folder: string) => {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.sort((a, b) => a.name.localeCompare(b.name)).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return ["node_modules", ".git", ".tabspec"].includes(entry.name) ? [] : filesUnder(path);
    return entry.isFile() && EXTENSIONS.includes(extname(path)) ? path : [];
  });
});

function matcherFor(patterns: Matching): (path: string) => boolean {
  const tests = [patterns].flat().map((pattern) =>
    typeof pattern === "string"
      ? picomatch(`**/${pattern.replace(/^(\*\*)?\//, "")}`, { dot: true, nocase: true })
      : (path: string) => path.search(pattern) >= 0
  );
  return (path) => tests.some((test) => test(path));
}

function withoutIgnored(files: string[], cwd: string): string[] {
  const asking = ["check-ignore", "--no-index", "--stdin", "-z"];
  const ignored = spawnSync("git", asking, { cwd, input: files.join("\0"), encoding: "utf8" }).stdout?.split("\0") ??
    [];
  return files.filter((file) => !ignored.includes(file));
}

export function testFilesOf({ testDir, testMatch, testIgnore, respectGitIgnore }: FullProject): string[] {
  const [isMatch, isIgnored] = [matcherFor(testMatch), matcherFor(testIgnore)];
  const files = filesUnder(testDir).filter((path) => isMatch(path) && !isIgnored(path));
  return respectGitIgnore && files.length ? withoutIgnored(files, testDir) : files;
}

/** A text between slashes has its own flags. Any other ignores case. */
export function toRegExp(text: string): RegExp {
  const [, source = text, flags = "i"] = /^\/(.*)\/([gi]*)$/.exec(text) ?? [];
  return new RegExp(source, flags);
}

export function toFileFilter(text: string): FileFilter {
  const [, path = text, line, column] = /^(.*?):(\d+)(?::(\d+))?$/.exec(text) ?? [];
  return { path: toRegExp(path), line: line ? +line : undefined, column: column ? +column : undefined };
}
