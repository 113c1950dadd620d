/** `highlight` and `hideHighlight`. */
import * as z from "zod";
import type { Progress } from "../../base/progress.ts";
import { DocumentGoneError, FrameGoneError } from "../../tab/driver.ts";
import type { Located } from "../../tab/elements.ts";
import { locateIfThere } from "../../tab/freezing.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { options } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { disposable } from "./disposables.ts";

const style = z.union([z.string(), z.record(z.string(), z.union([z.string(), z.number()]))]).default("");

/** The frames that have had a highlight. */
const marked = new WeakMap<Tab, Set<string>>();

function toCss(given: z.output<typeof style>): string {
  if (typeof given === "string") return given;
  const dashed = (name: string) => name.startsWith("--") ? name : name.replace(/[A-Z]/g, "-$&").toLowerCase();
  return Object.entries(given).map(([name, value]) => `${dashed(name)}: ${value}`).join("; ");
}

function locate({ tab, progress, target }: OnTab): Promise<Located | undefined> {
  return tab.elements.retry(progress, () => locateIfThere(tab, progress, target));
}

async function hide(tab: Tab, progress: Progress, { frameId, query }: Partial<Located> & { frameId: string }) {
  if (tab.closed.aborted) return;
  await tab.elements.once(progress, frameId, "hideHighlight", query).catch((error) => {
    // Its highlights have gone with it.
    if (!(error instanceof DocumentGoneError || error instanceof FrameGoneError)) throw error;
  });
}

export const HIGHLIGHTS: Calls<OnTab> = {
  highlight: onTab({
    effect: "sets",
    verb: "highlight",
    parameters: { options: options({ style }) },
    async run(scope, { options }) {
      const { tab, progress } = scope;
      const at = await locate(scope);
      if (at) {
        marked.set(tab, (marked.get(tab) ?? new Set<string>()).add(at.frameId));
        await tab.elements.inFrame(progress, at.frameId, "highlight", at.query, toCss(options.style));
      }
      return disposable(scope, (later) => at && hide(tab, later.progress, at));
    },
  }),
  hideHighlight: onTab({
    effect: "sets",
    verb: "hide the highlight of",
    async run(scope) {
      const at = await locate(scope);
      if (at) await hide(scope.tab, scope.progress, at);
    },
  }),
};

export const hideHighlight: Call<OnTab> = onTab({
  effect: "sets",
  verb: "hide the highlights",
  async run({ tab, progress }) {
    for (const frameId of marked.get(tab) ?? []) await hide(tab, progress, { frameId });
  },
});
