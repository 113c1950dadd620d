/** What the settings make of a spec's tab. */
import { assetText } from "../base/assets.ts";
import { identify } from "../base/digest.ts";
import type { Driver } from "../tab/driver.ts";
import { evaluateInitScript } from "../tab/page_link.ts";
import type { Settings } from "../config/settings.ts";

export function placeholdersFor(
  { workspace, out }: Settings,
  baseUrl: string | undefined,
  { endpoint, targetId }: Driver,
): Record<string, string> {
  const base = baseUrl ? new URL(baseUrl) : undefined;
  const pairs = [
    [base?.origin, "{base}"],
    [base?.port && base.host, "{host}"],
    [out, "{run}"],
    [workspace.root, "{workspace}"],
    [endpoint, "{endpoint}"],
    [targetId, "{target}"],
  ];
  // A workspace at the root would turn every slash into a placeholder.
  return Object.fromEntries(pairs.filter(([text]) => text && text !== "/"));
}

export function initScriptsFor({ seed, clock }: Settings): string[] {
  if (seed === undefined && clock === undefined) return [evaluateInitScript()];
  const fixed = {
    seed: seed === undefined ? seed : parseInt(identify(new TextEncoder().encode(seed)).digest.slice(-8), 16),
    time: clock === undefined ? clock : Date.parse(clock),
  };
  return [evaluateInitScript(), `${assetText("page_fixed.js")}(${JSON.stringify(fixed)})`];
}
