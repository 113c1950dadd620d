/** Coverage for a test that asks. It has a session of its own, so that ending it leaves the tab's as it was. */
import type { CDPSession, Protocol } from "puppeteer-core";
import type { CoverageMeter, CoverageOptions } from "../../tab/control.ts";

type Range = { start: number; end: number };
/** By the browser's id. A text is asked for at once, since it goes with its document. */
type Sources = Map<string, { url: string; text: Promise<string | undefined> }>;

async function collectSources(session: CDPSession, { resetOnNavigation }: CoverageOptions): Promise<Sources> {
  const sources: Sources = new Map();
  if (resetOnNavigation) session.on("Runtime.executionContextsCleared", () => sources.clear());
  await session.send("Runtime.enable");
  return sources;
}

async function measureScripts(session: CDPSession, options: CoverageOptions): Promise<() => Promise<object[]>> {
  const sources = await collectSources(session, options);
  session.on("Debugger.scriptParsed", ({ scriptId, url, executionContextAuxData }) => {
    if (executionContextAuxData?.isDefault === false || !(url || options.reportAnonymousScripts)) return;
    const asked = session.send("Debugger.getScriptSource", { scriptId });
    sources.set(scriptId, { url, text: asked.then(({ scriptSource }) => scriptSource, () => undefined) });
  });
  await Promise.all([
    session.send("Profiler.enable"),
    session.send("Profiler.startPreciseCoverage", { callCount: true, detailed: true }),
    session.send("Debugger.enable"),
    session.send("Debugger.setSkipAllPauses", { skip: true }),
  ]);
  return async () => {
    const { result } = await session.send("Profiler.takePreciseCoverage");
    const known = result.filter(({ scriptId }) => sources.has(scriptId));
    return await Promise.all(
      known.map(async (entry) => ({ ...entry, source: await sources.get(entry.scriptId)!.text })),
    );
  };
}

/** In order, with those that touch or nest made one. */
function usedRanges(rules: Protocol.CSS.RuleUsage[]): Range[] {
  const ranges: Range[] = [];
  for (const { startOffset: start, endOffset: end } of rules.toSorted((a, b) => a.startOffset - b.startOffset)) {
    const last = ranges.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else ranges.push({ start, end });
  }
  return ranges;
}

async function measureStyles(session: CDPSession, options: CoverageOptions): Promise<() => Promise<object[]>> {
  const sources = await collectSources(session, options);
  session.on("CSS.styleSheetAdded", ({ header: { styleSheetId, sourceURL: url } }) => {
    if (!url) return;
    const asked = session.send("CSS.getStyleSheetText", { styleSheetId });
    sources.set(styleSheetId, { url, text: asked.then(({ text }) => text, () => undefined) });
  });
  await Promise.all([
    session.send("DOM.enable"),
    session.send("CSS.enable"),
    session.send("CSS.startRuleUsageTracking"),
  ]);
  return async () => {
    const { ruleUsage } = await session.send("CSS.stopRuleUsageTracking");
    const used = Map.groupBy(ruleUsage.filter(({ used }) => used), ({ styleSheetId }) => styleSheetId);
    return await Promise.all(
      [...sources].map(async ([id, { url, text }]) => ({
        url,
        text: await text,
        ranges: usedRanges(used.get(id) ?? []),
      })),
    );
  };
}

export function coverageMeter(attach: () => Promise<CDPSession>): CoverageMeter {
  const inOwnSession = (measure: typeof measureScripts) => async (options: CoverageOptions) => {
    const session = await attach();
    const take = await measure(session, options);
    return () => take().finally(() => session.detach().catch(() => {}));
  };
  return { JS: inOwnSession(measureScripts), CSS: inOwnSession(measureStyles) };
}
