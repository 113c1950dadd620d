/** What the settings make of a spec's tab. */
import { assetText } from "../base/assets.ts";
import { identify } from "../base/digest.ts";
import type { Settings } from "../config/settings.ts";
import type { SpecNetwork } from "../network/spec_network.ts";
import { describeLimit } from "../tab/capabilities.ts";
import type { Driver } from "../tab/driver.ts";
import { evaluateInitScript } from "../tab/page_link.ts";

function placeholdersFor(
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

/** Puts what the tab is like, and what it can see, into the record. */
export function describeTab(settings: Settings, { recorder, baseUrl, servedUrl }: SpecNetwork, driver: Driver): void {
  const { lacks } = driver;
  recorder.record.baseUrl = baseUrl;
  recorder.record.context.placeholders = placeholdersFor(settings, baseUrl, driver);
  const others = !lacks.has("documentResponses") ? "full" : servedUrl ? "site" : "urls";
  recorder.record.coverage = {
    fetch: lacks.has("hiddenTraffic") ? "page" : "full",
    documents: others,
    subresources: others,
  };
  recorder.record.viewport = driver.viewport();
  if (driver.way) recorder.record.cmuxWay = driver.way;
  recorder.record.isolated = !lacks.has("isolation");
  if (driver.isBorrowed) recorder.note("This ran in a surface of the user's, with their cookies and storage");
  else if (lacks.has("isolation")) recorder.note(`This spec was not isolated. This ${describeLimit("isolation")}`);
}

export function initScriptsFor({ seed, clock }: Settings): string[] {
  if (seed === undefined && clock === undefined) return [evaluateInitScript()];
  const fixed = {
    seed: seed === undefined ? seed : parseInt(identify(new TextEncoder().encode(seed)).digest.slice(-8), 16),
    time: clock === undefined ? clock : Date.parse(clock),
  };
  return [evaluateInitScript(), `${assetText("page_fixed.js")}(${JSON.stringify(fixed)})`];
}
