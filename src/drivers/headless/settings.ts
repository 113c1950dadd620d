import * as z from "zod";
import { UsageError } from "../../base/errors.ts";
import { pathSchema, setting, SPEC_COMMANDS } from "../../base/setting.ts";
import type { DriverSettings } from "../../tab/driver_descriptor.ts";
import type { ConnectOptions } from "./connect.ts";
import type { LaunchOptions } from "./launch.ts";

export const HEADLESS_SETTINGS = {
  headed: setting({
    schema: z.boolean(),
    default: false,
    flag: { name: "headed", commands: ["run", "stabilize", "parity", "exec", "mcp", "serve", "doctor"] },
    help: "Show the browser",
    details: "Needs full Chrome or Chromium, and a display",
    countsIn: ["cache", "shards"],
    library: "run and openTab",
  }),
  browser: setting({
    schema: pathSchema,
    flag: { name: "browser", value: "<path>", commands: [...SPEC_COMMANDS, "verify", "doctor"] },
    variables: ["TABSPEC_BROWSER"],
    help: "The Chrome or Chromium to use",
    details: "Without it, one is looked for",
    countsIn: ["cache"],
    library: "run and openTab",
    // Without a slash it is a command to look for.
    withPaths: (browser, toAbsolute) => browser.includes("/") ? toAbsolute(browser) : browser,
  }),
  browserArgs: setting({
    schema: z.array(z.string().startsWith("-")),
    help: "More flags for Chromium",
    countsIn: ["cache", "shards"],
    library: "run and openTab",
  }),
  // The browser's version stands for these two in the cache's key.
  connect: setting({
    schema: z.url({ protocol: /^(ws|http)s?$/, error: "expected a DevTools URL such as http://localhost:9222" }),
    flag: {
      name: "connect",
      value: "<url>",
      commands: ["run", "stabilize", "parity", "exec", "mcp", "serve", "verify", "doctor"],
    },
    help: "Use the running browser at this DevTools URL",
    details: "See [a remote browser](ci.md#a-remote-browser)",
    countsIn: [],
    library: "run and openTab",
    mayHoldToken: () => true,
  }),
  isolation: setting({
    schema: z.enum(["reset", "fresh"]),
    defaultText: "reset",
    flag: { name: "isolation", value: "<mode>", commands: ["run", "stabilize", "parity"] },
    help: "Between specs: reset a worker's tab and check it, or open a fresh context",
    details: "See [Isolation](isolation.md)",
    countsIn: ["cache"],
    library: "run",
  }),
  browserSandbox: setting({
    schema: z.boolean(),
    default: true,
    flag: { name: "no-browser-sandbox", commands: [...SPEC_COMMANDS, "verify", "doctor"] },
    help: "Start Chromium without its own sandbox",
    details: "For a system that does not allow one. As root it is always off",
    countsIn: [],
    library: "run and openTab",
  }),
};

export type HeadlessSettings = DriverSettings<typeof HEADLESS_SETTINGS>;

/** A borrowed browser was started by someone else. The config may hold keys for both cases, but a flag may not. */
function refuseLaunchFlags({ connect }: HeadlessSettings, flags: object): void {
  const launching = Object.entries(HEADLESS_SETTINGS)
    .find(([key]) => key !== "connect" && key !== "isolation" && key in flags);
  if (!connect || !launching) return;
  throw new UsageError(
    `Cannot use ${
      launching[1].flag ? `--${launching[1].flag.name}` : `"${launching[0]}"`
    } with --connect: that browser is running already`,
    {
      next: "Leave out one of them",
    },
  );
}

/** The flag under which every spec needs a fresh context, and why. */
function obstacleToReset({ connect, headed, affected }: HeadlessSettings): string | undefined {
  if (connect) return "--connect: a reset is checked only in a browser that tabspec starts";
  if (headed) return "--headed: a person may have used the window";
  if (affected) return "--affected: code that was compiled for an earlier spec would hide what this one ran";
}

/** @throws {UsageError} */
export function checkFlags(settings: HeadlessSettings, flags: object): void {
  refuseLaunchFlags(settings, flags);
  const obstacle = "isolation" in flags && settings.isolation === "reset" && obstacleToReset(settings);
  if (obstacle) {
    throw new UsageError(`Cannot use --isolation reset with ${obstacle}`, { next: "Leave out one of them" });
  }
}

export function browserOptions(settings: HeadlessSettings): ConnectOptions | LaunchOptions {
  const { browser, browserArgs, connect, headed, browserSandbox, site, replay, allowHosts, isolation } = settings;
  const confinedBy = replay ? "--replay" : allowHosts && "--allow-host";
  if (connect) return { url: connect, servesSite: !!site, confinedBy };
  return {
    ...{ path: browser, headed, sandbox: browserSandbox, args: browserArgs, isConfined: !!confinedBy },
    resetsTabs: isolation !== "fresh" && !obstacleToReset(settings),
  };
}
