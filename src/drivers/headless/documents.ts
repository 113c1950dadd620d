import type { CDPSession } from "puppeteer-core";
import { type Asset, assetText } from "../../base/assets.ts";
import type { ContextState } from "./context_state.ts";
import { AGENT_WORLD } from "./worlds.ts";

/**
 * Readies a page, or a frame in a process of its own, for the documents to come.
 *
 * @param hasDocument Whether its first document is there already, as a popup's is.
 */
export function prepareDocuments(
  session: CDPSession,
  context: ContextState,
  hasDocument: boolean,
): Promise<unknown>[] {
  const ours: Asset[] = context.chromium.borrowed ? ["page_gate.js", "page_uncached.js"] : ["page_gate.js"];
  return [
    session.send("Page.enable"),
    session.send("Page.setLifecycleEventsEnabled", { enabled: true }),
    ...context.options.initScripts.map((source) =>
      session.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately: hasDocument })
    ),
    ...ours.map((name) =>
      session.send("Page.addScriptToEvaluateOnNewDocument", { source: `${assetText(name)}()`, worldName: AGENT_WORLD })
    ),
    session.send("Emulation.setFocusEmulationEnabled", { enabled: true }),
  ];
}
