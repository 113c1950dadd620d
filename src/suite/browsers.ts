/** Which browser each test gets. One that we cannot drive is never run on another, nor left out. */
import { UsageError } from "../base/errors.ts";
import { statOf } from "../base/stat_of.ts";
import { quote } from "../base/text.ts";
import type { Settings } from "../config/settings.ts";
import { backendChoice, createBackend, driverNamed, DRIVERS } from "../drivers/backends.ts";
import { which } from "../install/executable.ts";
import { presentBrowser } from "../install/find_browser.ts";
import { thisMachine } from "../install/machine.ts";
import type { BrowserChoice, ProjectFacts } from "../protocol/suite.ts";
import type { Backend } from "../tab/driver.ts";

/** The commands of each, and its application on macOS. */
const CHANNELS: Record<string, string[]> = {
  "chrome": ["google-chrome-stable", "google-chrome", "Google Chrome"],
  "chrome-beta": ["google-chrome-beta", "Google Chrome Beta"],
  "chrome-dev": ["google-chrome-unstable", "Google Chrome Dev"],
  "msedge": ["microsoft-edge-stable", "microsoft-edge", "Microsoft Edge"],
};
/** The last is for another browser, and Playwright's Chromium has no use for it either. */
const LAUNCH_OPTIONS = ["args", "executablePath", "slowMo", "chromiumSandbox", "firefoxUserPrefs"];
/** At these values they ask for nothing. */
const LAUNCH_DEFAULTS: Record<string, unknown> = {
  ...{ devtools: false, ignoreDefaultArgs: false },
  ...{ handleSIGINT: true, handleSIGTERM: true, handleSIGHUP: true },
};

function shellWord(name: string): string {
  return /^[\w.:/-]+$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
}

/** @param wanted Each project that would run, with a browser that it asks for. @throws {UsageError} */
export function checkEngines(
  wanted: { project: ProjectFacts; browserName: string }[],
  all: ProjectFacts[],
  { driver }: Settings,
): void {
  const { engine } = driverNamed(driver).capabilities;
  const odd = wanted.filter(({ browserName }) => browserName !== engine);
  if (!odd.length) return;
  const isFit = (project: ProjectFacts, engine: string): boolean =>
    wanted.every((it) => it.project !== project || it.browserName === engine) &&
    all.filter(({ name }) => project.dependencies.includes(name)).every((need) => isFit(need, engine));
  const commands = DRIVERS.flatMap(({ name, capabilities }) => {
    const fit = [...new Set(wanted.map(({ project }) => project))].filter((project) =>
      project.name && isFit(project, capabilities.engine)
    );
    const flags = fit.map((project) => ` --project=${shellWord(project.name)}`).join("");
    return fit.length ? `tabspec test${name === DRIVERS[0]!.name ? "" : ` --driver ${name}`}${flags}` : [];
  });
  const needs = new Set(
    odd.map(({ project: { name }, browserName }) =>
      `${name ? `the project ${quote(name)}` : "the suite"} needs ${browserName}`
    ),
  );
  throw new UsageError(`Cannot run with the ${driver} driver, which has ${engine}: ${[...needs].join(", and ")}`, {
    next: commands.length
      ? `Run ${commands.join(", or ")}`
      : "Leave out the tests that ask for another browser, with a filter or --grep-invert",
  });
}

function browserOfChannel(channel: string): string {
  const machine = thisMachine();
  const places = (CHANNELS[channel] ?? []).map((name) =>
    which(name, machine) ?? `/Applications/${name}.app/Contents/MacOS/${name}`
  );
  const found = channel === "chromium" ? presentBrowser(true, machine)?.path : places.find((path) => statOf(path));
  if (found) return found;
  throw new UsageError(`Cannot find the browser of the channel ${quote(channel)}`, {
    next: "Install it, or name the browser to use in its place with --browser <path>",
  });
}

/** @param ours A browser that they name wins over the suite's. @throws {UsageError} */
export function withBrowser(ours: Settings, { headless, channel, launchOptions }: BrowserChoice): Settings {
  const given = Object.keys(launchOptions).filter((key) =>
    (launchOptions[key] ?? LAUNCH_DEFAULTS[key]) !== LAUNCH_DEFAULTS[key]
  );
  const { args, executablePath, slowMo, chromiumSandbox } = launchOptions as {
    args?: string[];
    executablePath?: string;
    slowMo?: number;
    chromiumSandbox?: boolean;
  };
  const isLaunched = driverNamed(ours.driver).capabilities.engine === "chromium" && !ours.connect;
  const lacking = given.find((key) =>
    !LAUNCH_OPTIONS.includes(key) || (!isLaunched && /^(args|executablePath)$/.test(key))
  );
  if (lacking) {
    throw new UsageError(
      `Cannot start the browser with launchOptions.${lacking}: ${
        isLaunched ? "tabspec does not have it" : "it is running already"
      }`,
      {
        next: `Leave it out${isLaunched ? `. tabspec takes ${LAUNCH_OPTIONS.slice(0, -1).join(", ")}` : ""}`,
      },
    );
  }
  const suite = { ...ours.suite!, slowMo: slowMo || undefined };
  if (!isLaunched) return { ...ours, suite };
  return {
    ...{ ...ours, suite, headed: !headless },
    browser: ours.browser ?? (executablePath || (channel ? browserOfChannel(channel) : undefined)),
    browserArgs: args?.length ? [...ours.browserArgs ?? [], ...args] : ours.browserArgs,
    browserSandbox: ours.browserSandbox && chromiumSandbox !== false,
  };
}

/** One for each way of starting the browser that a suite asks for. */
export class Backends implements AsyncDisposable {
  readonly #all = new Map<string, Promise<Backend>>();

  of(settings: Settings): Promise<Backend> {
    const key = JSON.stringify(backendChoice(settings));
    if (!this.#all.has(key)) this.#all.set(key, createBackend(settings));
    return this.#all.get(key)!;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.allSettled([...this.#all.values()].map(async (backend) => (await backend)[Symbol.asyncDispose]()));
  }
}
