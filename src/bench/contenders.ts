/** The backends that can be timed: finding them, starting them, and saying what they are. */
import { join } from "node:path";
import { makeScratchFolder } from "../base/cleanup.ts";
import { EnvironmentError } from "../base/errors.ts";
import { backendChoice } from "../drivers/backends.ts";
import { CmuxBackend } from "../drivers/cmux/backend.ts";
import { Meter } from "../drivers/cmux/socket/mod.ts";
import { HeadlessBackend } from "../drivers/headless/backend.ts";
import type { LaunchOptions } from "../drivers/headless/launch.ts";
import { type BrowserKind, browserPlaces } from "../install/browser_places.ts";
import { isExecutable } from "../install/executable.ts";
import type { FoundBrowser } from "../install/find_browser.ts";
import { thisMachine } from "../install/machine.ts";
import type { Settings } from "../config/settings.ts";
import type { Backend } from "../tab/driver.ts";
import type { BackendRecord } from "./result.ts";

export const BACKEND_NAMES = ["shell", "chromium", "cmux", "chromium-host", "webkit-host"] as const;
export type BackendName = typeof BACKEND_NAMES[number];

const HOST_BUNDLE = "tabspec.cmux-host";
const APP_BUNDLE = /^com\.cmuxterm\.app(\.|$)/;

export type Identity = Omit<BackendRecord, "peakMemoryMiB">;

/** A backend that has started. */
export interface Running extends AsyncDisposable {
  backend: Backend;
  /** Its counts only grow. */
  meter: { readonly roundTrips: number; readonly standing?: number; readonly isIdle?: boolean };
  identify(): Promise<Identity>;
}

export interface Contender {
  name: BackendName;
  /** Whether we start its processes, and so can tell their memory. */
  isOurs: boolean;
  /** @throws {EnvironmentError} */
  start(): Promise<Running>;
}

/** Only the program's own word makes it the app. The id differs too, so that a baseline never mixes them up. */
export function identifySocket(bundle: string | undefined, version: string): Identity {
  if (bundle === HOST_BUNDLE) {
    return { id: "socket-host", kind: "host", label: "a running cmux host, not the cmux app", version };
  }
  if (APP_BUNDLE.test(bundle ?? "")) return { id: "cmux", kind: "app", label: "the cmux app", version };
  return { id: "socket", kind: "unidentified", label: "an unidentified server of cmux's protocol", version };
}

async function startBrowser(
  name: BackendName,
  kind: BrowserKind,
  settings: Settings,
  named?: FoundBrowser,
): Promise<Running> {
  const path = named?.kind === kind ? named.path : browserPlaces(kind, thisMachine()).find(isExecutable);
  const label = kind === "shell" ? "Chromium's headless shell" : "full Chrome or Chromium, headless";
  if (!path) {
    throw new EnvironmentError(`Cannot find ${kind === "shell" ? label : "a full Chrome or Chromium"}`, {
      next: kind === "shell" ? "Name it with --browser <path>" : "Run: npx tabspec install --headed",
    });
  }
  await using owned = new AsyncDisposableStack();
  const launch = backendChoice({ ...settings, driver: "headless", browser: path, headed: false, connect: undefined });
  const backend = owned.use(new HeadlessBackend(launch as LaunchOptions));
  const version = await backend.version();
  const resources = owned.move();
  return {
    backend,
    meter: backend,
    identify: () => Promise.resolve({ id: name, kind: "browser", label, version }),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

/** @param engine Starts a host of our own with it. */
async function startCmux(name: BackendName, settings: Settings, engine?: "chromium" | "webkit"): Promise<Running> {
  await using owned = new AsyncDisposableStack();
  let socket = settings.cmuxSocket;
  if (engine) {
    socket = join(makeScratchFolder("host"), "s");
    const { startHost } = await import("../cmux_host/mod.ts");
    const { browser, browserSandbox } = settings;
    owned.use(await startHost({ socket, engine, dialect: "latest", browser, browserSandbox }));
  }
  const meter = new Meter();
  const backend = owned.use(new CmuxBackend(socket, meter));
  // The engine alone: "cmux" in front of it would read as the app.
  const version = (await backend.version()).replace(/^cmux \((.*)\)$/, "$1");
  const resources = owned.move();
  const label = `a cmux host on ${engine === "webkit" ? "WebKitGTK" : "Chromium"}, not the cmux app`;
  return {
    backend,
    meter,
    identify: async () =>
      engine ? { id: name, kind: "host", label, version } : identifySocket(await backend.identify(), version),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}

/** @param named The browser that the user chose. It takes the place of the one of its kind. */
export function contenderFor(name: BackendName, settings: Settings, named?: FoundBrowser): Contender {
  const start = {
    "shell": () => startBrowser(name, "shell", settings, named),
    "chromium": () => startBrowser(name, "full", settings, named),
    "cmux": () => startCmux(name, settings),
    "chromium-host": () => startCmux(name, settings, "chromium"),
    "webkit-host": () => startCmux(name, settings, "webkit"),
  }[name];
  return { name, isOurs: name !== "cmux", start };
}
