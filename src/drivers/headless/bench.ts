/** The headless shell and the full browser, as `tabspec bench` starts them. */
import { EnvironmentError } from "../../base/errors.ts";
import { type BrowserKind, browserPlaces } from "../../install/browser_places.ts";
import { isExecutable } from "../../install/executable.ts";
import { findBrowser, type FoundBrowser } from "../../install/find_browser.ts";
import { thisMachine } from "../../install/machine.ts";
import type { RunningBackend } from "../../tab/driver_descriptor.ts";
import { HeadlessBackend } from "./backend.ts";
import { browserOptions, type HeadlessSettings } from "./settings.ts";

/** The browser that the user chose. It takes the place of the one of its kind. */
async function namedBrowser({ browser }: HeadlessSettings): Promise<FoundBrowser | undefined> {
  return browser || Deno.env.get("TABSPEC_BROWSER") ? await findBrowser({ path: browser, headed: false }) : undefined;
}

export async function heededBy(kind: BrowserKind, settings: HeadlessSettings): Promise<string[]> {
  return (await namedBrowser(settings))?.kind === kind ? ["browser", "browserSandbox"] : ["browserSandbox"];
}

export async function startBrowser(
  id: string,
  kind: BrowserKind,
  settings: HeadlessSettings,
  owned: AsyncDisposableStack,
): Promise<RunningBackend> {
  const named = await namedBrowser(settings);
  const path = named?.kind === kind ? named.path : browserPlaces(kind, thisMachine()).find(isExecutable);
  const label = kind === "shell" ? "Chromium's headless shell" : "full Chrome or Chromium, headless";
  if (!path) {
    throw new EnvironmentError(`Cannot find ${kind === "shell" ? label : "a full Chrome or Chromium"}`, {
      next: kind === "shell" ? "Name it with --browser <path>" : "Run: npx tabspec install --headed",
    });
  }
  const launch = browserOptions({ ...settings, browser: path, headed: false, connect: undefined });
  const backend = owned.use(new HeadlessBackend(launch));
  const version = await backend.version();
  return { backend, meter: backend, identify: () => Promise.resolve({ id, kind: "browser", label, version }) };
}
