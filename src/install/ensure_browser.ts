import { EnvironmentError, messageOf } from "../base/errors.ts";
import { aptInstall, DEBIAN_PACKAGES } from "./apt_install.ts";
import type { BrowserKind } from "./browser_places.ts";
import { browserVersion } from "./browser_version.ts";
import type { DownloadOptions } from "./download_browser.ts";
import { findBrowser, type FoundBrowser, presentBrowsers } from "./find_browser.ts";
import { type Machine, thisMachine } from "./machine.ts";

export interface EnsureBrowserOptions extends DownloadOptions {
  headed: boolean;
  /** Starts a browser as a run would, and ends it. One may tell its version and yet have no usable sandbox. */
  tryStart?(path: string): Promise<void>;
}

export interface WorkingBrowser extends FoundBrowser {
  version: string;
}

function advice(kind: BrowserKind, machine: Machine): string {
  const how = machine.os === "darwin"
    ? "Install Google Chrome, for example with: brew install --cask google-chrome"
    : `Install Chrome or Chromium, for example on Debian with: sudo apt-get install ${DEBIAN_PACKAGES[kind]}`;
  return `${how}. Or set TABSPEC_BROWSER to a browser's executable, or TABSPEC_DOWNLOAD_URL to a mirror`;
}

async function withVersion(found: FoundBrowser): Promise<WorkingBrowser> {
  return { ...found, version: await browserVersion(found.path) };
}

/** If none starts, one that at least runs will do: a new one would lack the sandbox too, and a run says so. */
async function firstThatStarts(
  found: FoundBrowser[],
  { tryStart, say }: EnsureBrowserOptions,
): Promise<WorkingBrowser> {
  const failures: string[] = [];
  let running: WorkingBrowser | undefined;
  for (const each of found) {
    try {
      const browser = await withVersion(each);
      running ??= browser;
      if (found.length > 1) await tryStart?.(each.path);
      for (const failure of failures) say(`${failure}. Using ${each.path} instead`);
      return browser;
    } catch (error) {
      failures.push(messageOf(error));
    }
  }
  if (running) return running;
  throw new Error(failures.join("; ") || "none found");
}

/**
 * Gets the browser that runs will find, and shows that it starts: one that is present, else Debian's, else a download.
 *
 * @throws {EnvironmentError} With what was tried and what the user can do.
 */
export async function ensureBrowser(options: EnsureBrowserOptions, machine = thisMachine()): Promise<WorkingBrowser> {
  const { headed, say } = options;
  const kind = headed ? "full" : "shell";

  // Runs would go on using the one named, so installing another cannot help.
  if (machine.env("TABSPEC_BROWSER")) {
    return await withVersion(await findBrowser({ headed }, machine)).catch((cause) => {
      throw new EnvironmentError(`Cannot use TABSPEC_BROWSER: ${messageOf(cause)}`, {
        next: "Correct TABSPEC_BROWSER, or leave it out to have a browser found",
        cause,
      });
    });
  }

  const ways: Record<string, () => Promise<void>> = {
    "a browser that is present": () => Promise.resolve(),
    "Debian's package": () => aptInstall(kind, machine, say),
    "a download": async () => (await import("./download_browser.ts")).downloadBrowser(kind, machine, options),
  };
  const log: string[] = [];
  for (const [way, attempt] of Object.entries(ways)) {
    try {
      await attempt();
      return await firstThatStarts([...presentBrowsers(headed, machine)], options);
    } catch (error) {
      log.push(`${way}: ${messageOf(error).replace(/\s*\n\s*(- )?/g, " ")}`);
    }
  }
  throw new EnvironmentError("Cannot install a browser: every way failed", { log, next: advice(kind, machine) });
}
