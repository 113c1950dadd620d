import { join } from "node:path";
import { which } from "./executable.ts";
import { cacheFolder, downloadFolder, type Machine } from "./machine.ts";

/** The headless shell starts several times faster than a full browser, but cannot show a window. */
export type BrowserKind = "shell" | "full";

const CHROME_APP = "Google Chrome.app/Contents/MacOS/Google Chrome";
const CHROMIUM_APP = "Chromium.app/Contents/MacOS/Chromium";
const TESTING_APP = "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing";

interface Places {
  commands: string[];
  /** Below the system folder. */
  linux: string[];
  /** Below an Applications folder. */
  apps: string[];
  /** The folder of builds in a cache laid out by @puppeteer/browsers. */
  puppeteer: string;
  /** How the names of builds start in Playwright's cache. */
  playwright: string;
  /** The executable, below the one folder that a build unpacks to. */
  unpacked: string[];
}

const PLACES: Record<BrowserKind, Places> = {
  shell: {
    commands: ["chromium-headless-shell", "chrome-headless-shell"],
    linux: ["usr/lib/chromium/chromium-headless-shell", "usr/lib64/chromium-browser/headless_shell"],
    apps: [],
    puppeteer: "chrome-headless-shell",
    playwright: "chromium_headless_shell-",
    unpacked: ["chrome-headless-shell", "headless_shell"],
  },
  full: {
    // Ubuntu's chromium-browser comes last, since it may be only a stub that asks for a snap.
    commands: ["chromium", "google-chrome-stable", "google-chrome", "chrome", "chromium-browser"],
    linux: ["usr/bin/chromium", "opt/google/chrome/chrome", "usr/bin/chromium-browser", "snap/bin/chromium"],
    apps: [CHROME_APP, CHROMIUM_APP, TESTING_APP],
    puppeteer: "chrome",
    playwright: "chromium-",
    unpacked: ["chrome", TESTING_APP, CHROMIUM_APP],
  },
};

/** What `folder` holds, the highest version first. */
function newestFirst(folder: string, prefix = ""): string[] {
  const padded = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(8, "0"));
  try {
    return Array.from(Deno.readDirSync(folder), ({ name }) => name)
      .filter((name) => name.startsWith(prefix))
      .sort((a, b) => padded(a) < padded(b) ? 1 : -1)
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

/** Every path at which a browser of this kind may be, best first. Lazy, since the first few nearly always do. */
export function* browserPlaces(kind: BrowserKind, machine: Machine): Generator<string> {
  const { commands, linux, apps, puppeteer, playwright, unpacked } = PLACES[kind];
  const { os, env, systemFolder } = machine;
  const home = env("HOME");
  const inBuilds = (folder: string, prefix?: string) =>
    newestFirst(folder, prefix).flatMap((build) => newestFirst(build))
      .flatMap((contents) => unpacked.map((name) => join(contents, name)));

  // We download only when nothing else works, so ours comes first.
  const ours = downloadFolder(machine);
  if (ours) yield* inBuilds(join(ours, puppeteer));

  for (const command of commands) {
    const path = which(command, machine);
    // Debian's command is a script that stays as the shell's parent, and would take the signals meant for it.
    if (path === join(systemFolder, "usr/bin/chromium-headless-shell")) yield join(systemFolder, linux[0]!);
    if (path) yield path;
  }

  if (os === "darwin") {
    for (const folder of home ? [systemFolder, home] : [systemFolder]) {
      yield* apps.map((app) => join(folder, "Applications", app));
    }
  } else yield* linux.map((path) => join(systemFolder, path));

  const puppeteerCache = env("PUPPETEER_CACHE_DIR") ?? (home && join(home, ".cache", "puppeteer"));
  if (puppeteerCache) yield* inBuilds(join(puppeteerCache, puppeteer));

  const cache = cacheFolder(machine);
  const playwrightCache = env("PLAYWRIGHT_BROWSERS_PATH") ?? (cache && join(cache, "ms-playwright"));
  if (playwrightCache) yield* inBuilds(playwrightCache, playwright);
}
