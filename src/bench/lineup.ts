/** Decides which backends take part. */
import { EnvironmentError, UsageError } from "../base/errors.ts";
import { findBrowser, type FoundBrowser } from "../install/find_browser.ts";
import { BACKEND_NAMES, type BackendName, contenderFor } from "./contenders.ts";
import type { BenchRequest } from "./request.ts";
import type { Session } from "./session.ts";
import type { SpecContext } from "./spec_operations.ts";

function refuseUnusedFlags({ backends, config }: BenchRequest, named: FoundBrowser | undefined): void {
  const users: [flag: string, isGiven: boolean, names: BackendName[]][] = [
    ["--cmux-socket", "cmuxSocket" in config, ["cmux"]],
    ["--browser", "browser" in config, [named?.kind === "shell" ? "shell" : "chromium", "chromium-host"]],
    ["--no-browser-sandbox", "browserSandbox" in config, ["shell", "chromium", "chromium-host"]],
  ];
  for (const [flag, isGiven, names] of users) {
    if (!isGiven || !backends || names.some((name) => backends.includes(name))) continue;
    throw new UsageError(`Cannot use ${flag} with these backends: here it is for ${names.join(" or ")}`, {
      next: "Leave it out, or change --backend",
    });
  }
}

/** Admits the backends that were asked for, else those at hand. @throws {EnvironmentError} If there is none. */
export async function lineUp(
  session: Session,
  request: BenchRequest,
  settingsFor: SpecContext["settingsFor"],
): Promise<void> {
  const settings = settingsFor("headless");
  const isNamed = settings.browser || Deno.env.get("TABSPEC_BROWSER");
  const named = isNamed ? await findBrowser({ path: settings.browser, headed: false }) : undefined;
  refuseUnusedFlags(request, named);

  for (const name of request.backends ?? BACKEND_NAMES) {
    const isRequired = !!request.backends || (name === "cmux" && "cmuxSocket" in request.config);
    const leaveOut = (reason: string) => session.leftOut.push({ name, reason });
    if (!isRequired && name.endsWith("-host") && session.backends.some(({ kind }) => kind === "app")) {
      leaveOut("the cmux app is at hand");
      continue;
    }
    let cmuxSocket;
    try {
      if (name !== "shell" && name !== "chromium") ({ cmuxSocket } = settingsFor("cmux"));
    } catch (error) {
      if (isRequired || !(error instanceof UsageError)) throw error;
      leaveOut(error.message);
      continue;
    }
    await session.admit(contenderFor(name, { ...settings, cmuxSocket }, named), isRequired);
  }
  if (session.backends.length) return;
  throw new EnvironmentError("Cannot time anything: no backend is at hand", {
    log: session.leftOut.map(({ name, reason }) => `${name}: ${reason}`),
    next: "Run: npx tabspec install",
  });
}
