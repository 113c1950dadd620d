/** `devices`: those of the project's own Playwright, so that pages and baselines are what they are under it. */
import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Opening } from "../../protocol/suite.ts";
import { unwatched } from "../evidence.ts";

type Devices = Record<string, { viewport?: object; isMobile?: boolean; defaultBrowserType?: string }>;

function manifestFor(configDir: string): string | undefined {
  try {
    // Not every package manager lets a project see what its own dependencies depend on.
    const locate = (from: string, name: string) => createRequire(from).resolve(`${name}/package.json`);
    return ["@playwright/test", "playwright", "playwright-core"].reduce(locate, join(configDir, "_"));
  } catch {
    return undefined;
  }
}

/** It takes long to load, so they are kept. */
function playwrights(manifest: string, cacheDir: string): Devices {
  const require = createRequire(manifest);
  const file = join(cacheDir, `devices-${require(manifest).version}.json`);
  try {
    return JSON.parse(fs.readFileSync(file, "utf8"));
  } catch { /* Then it is written. */ }
  const { devices } = require("./index.js");
  try {
    fs.mkdirSync(cacheDir, { recursive: true });
    fs.writeFileSync(file, JSON.stringify(devices));
  } catch { /* A folder that cannot be written to only costs time. */ }
  return devices;
}

function ours(known: Devices): Devices {
  const all = { ...known, "Desktop Firefox": known["Desktop Chrome"]!, "Desktop Safari": known["Desktop Chrome"]! };
  const engineOf = (name: string) => /Firefox/.test(name) ? "firefox" : /^iP|Safari/.test(name) ? "webkit" : "chromium";
  return Object.fromEntries(
    Object.entries(all).map(([name, it]) => [name, { ...it, defaultBrowserType: engineOf(name) }]),
  );
}

function loadDevices({ configDir, cacheDir, devices: known, engine }: Opening): Devices {
  const manifest = manifestFor(configDir);
  const devices = manifest ? playwrights(manifest, cacheDir) : ours(known);
  if (engine !== "webkit") return devices;
  // cmux is that browser, with a user agent and a screen of its own.
  const { viewport, defaultBrowserType } = devices["Desktop Safari"]!;
  return { ...devices, "Desktop Safari": { viewport, defaultBrowserType } };
}

/** They are loaded when the first is asked for. */
export function lazyDevices(opening: Opening): object {
  let loaded: Devices | undefined;
  const all = () => loaded ??= unwatched(() => loadDevices(opening));
  return new Proxy({}, {
    get: (_, name) => Reflect.get(all(), name),
    has: (_, name) => name in all(),
    ownKeys: () => Object.keys(all()),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(all(), name),
  });
}
