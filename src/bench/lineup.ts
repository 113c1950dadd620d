/** Decides which backends take part. */
import { EnvironmentError, UsageError } from "../base/errors.ts";
import { ROWS } from "../config/table.ts";
import { DEFAULT_DRIVER, driverOfSetting } from "../drivers/backends.ts";
import { CANDIDATES, contenderFor } from "./contenders.ts";
import type { BenchRequest } from "./request.ts";
import type { Session } from "./session.ts";
import type { SpecContext } from "./spec_operations.ts";

/** @param heeded By backend, the keys of the settings that it heeds. */
function refuseUnusedFlags({ backends, config }: BenchRequest, heeded: Map<string, string[]>): void {
  for (const [key, { flag }] of ROWS) {
    if (!backends || !(key in config) || !driverOfSetting(key)) continue;
    const users = [...heeded.keys()].filter((name) => heeded.get(name)!.includes(key));
    if (users.some((name) => backends.includes(name))) continue;
    throw new UsageError(`Cannot use --${flag!.name} with these backends: here it is for ${users.join(" or ")}`, {
      next: "Leave it out, or change --backend",
    });
  }
}

/** Admits the backends that were asked for, else those available. @throws {EnvironmentError} If there is none. */
export async function lineUp(
  session: Session,
  request: BenchRequest,
  settingsFor: SpecContext["settingsFor"],
): Promise<void> {
  const usual = settingsFor(DEFAULT_DRIVER);
  const heeded = new Map<string, string[]>();
  for (const candidate of CANDIDATES) heeded.set(candidate.name, await candidate.heeds(usual));
  refuseUnusedFlags(request, heeded);

  for (const candidate of CANDIDATES.filter(({ name }) => request.backends?.includes(name) ?? true)) {
    const { name, driver, isOurs, standsInFor } = candidate;
    // A flag that says where to reach a program asks for that program.
    const isRequired = !!request.backends || (!isOurs && heeded.get(name)!.some((key) => key in request.config));
    const leaveOut = (reason: string) => session.leftOut.push({ name, reason });
    if (!isRequired && standsInFor && session.backends.some(({ kind }) => kind === "app")) {
      leaveOut(`${standsInFor} is available`);
      continue;
    }
    let settings;
    try {
      settings = settingsFor(driver);
    } catch (error) {
      if (isRequired || !(error instanceof UsageError)) throw error;
      leaveOut(error.message);
      continue;
    }
    await session.admit(contenderFor(candidate, settings), isRequired);
  }
  if (session.backends.length) return;
  throw new EnvironmentError("Cannot time anything: no backend is available", {
    log: session.leftOut.map(({ name, reason }) => `${name}: ${reason}`),
    next: "Run: npx tabspec install",
  });
}
