import { basename, resolve } from "node:path";
import { EnvironmentError } from "../base/errors.ts";
import { statOf } from "../base/stat_of.ts";
import { quote } from "../base/text.ts";
import { type BrowserKind, browserPlaces } from "./browser_places.ts";
import { isExecutable, which } from "./executable.ts";
import { type Machine, thisMachine } from "./machine.ts";

export interface FoundBrowser {
  path: string;
  kind: BrowserKind;
}

export interface FindBrowserOptions {
  /** An executable, or a command on PATH. */
  path?: string;
  /** Whether it must be able to show a window. */
  headed: boolean;
}

function installAdvice(headed: boolean): string {
  return `npx tabspec install${headed ? " --headed" : ""}`;
}

function whyNotExecutable(path: string): string {
  const stat = statOf(path);
  if (!stat) return "there is no such file";
  if (!stat.isDirectory) return "the file is not executable";
  return path.endsWith(".app") ? "it is a folder; the executable is in its Contents/MacOS" : "it is a folder";
}

function namedBrowser(name: string, { path: explicit, headed }: FindBrowserOptions, machine: Machine): FoundBrowser {
  const refuse = (reason: string) =>
    new EnvironmentError(`Cannot use the browser ${quote(name)}${explicit ? "" : " from TABSPEC_BROWSER"}: ${reason}`, {
      next: `Correct ${explicit ? '--browser (or "browser" in tabspec.json)' : "TABSPEC_BROWSER"}, ` +
        `or leave it out to have a browser found. To get one, run: ${installAdvice(headed)}`,
    });

  const isCommand = !name.includes("/");
  const path = (isCommand ? which(name, machine) : undefined) ?? resolve(name);
  if (!isExecutable(path)) {
    throw refuse(isCommand && !statOf(path) ? "there is no such command on PATH" : whyNotExecutable(path));
  }
  const isShell = [path, Deno.realPathSync(path)].some((each) => /headless[-_]shell/.test(basename(each)));
  if (isShell && headed) throw refuse("the headless shell cannot show a window, which --headed needs");
  return { path, kind: isShell ? "shell" : "full" };
}

/** Those that did not start where another did. For the rest of this process they come last. */
const passedOver = new Set<string>();

export function passOver(path: string): void {
  passedOver.add(path);
}

/** The browsers that the machine has, best first, without starting any. Lazy, since the first nearly always does. */
export function* presentBrowsers(headed: boolean, machine: Machine): Generator<FoundBrowser> {
  const seen = new Set<string>();
  const last: FoundBrowser[] = [];
  for (const kind of headed ? ["full"] as const : ["shell", "full"] as const) {
    for (const path of browserPlaces(kind, machine).filter(isExecutable)) {
      const file = Deno.realPathSync(path);
      if (seen.has(file)) continue;
      seen.add(file);
      if (passedOver.has(path)) last.push({ path, kind });
      else yield { path, kind };
    }
  }
  yield* last;
}

export function presentBrowser(headed: boolean, machine: Machine): FoundBrowser | undefined {
  return presentBrowsers(headed, machine).next().value;
}

/** What to try when `first` does not start. A browser that the user has named is never swapped. */
export function otherBrowsers(first: string, { path, headed }: FindBrowserOptions, machine = thisMachine()): string[] {
  if (path || machine.env("TABSPEC_BROWSER")) return [];
  return Array.from(presentBrowsers(headed, machine), (found) => found.path).filter((other) => other !== first);
}

/**
 * The browser to launch: the one named, else `TABSPEC_BROWSER`, else the best one present.
 *
 * @throws {EnvironmentError} If the one named cannot be used, or there is none.
 */
// deno-lint-ignore require-await -- callers start it beside other work, and want a failure as a rejection
export async function findBrowser(options: FindBrowserOptions, machine = thisMachine()): Promise<FoundBrowser> {
  const name = options.path || machine.env("TABSPEC_BROWSER");
  const found = name ? namedBrowser(name, options, machine) : presentBrowser(options.headed, machine);
  if (found) return found;
  const wanted = options.headed ? "full Chrome or Chromium, which --headed needs," : "Chrome or Chromium";
  throw new EnvironmentError(`Cannot find a browser: no ${wanted} is installed`, {
    log: ["PATH and the usual install folders", "the download caches of tabspec, puppeteer and Playwright"],
    next: `Run: ${installAdvice(options.headed)}. Or name one with --browser <path>`,
  });
}
