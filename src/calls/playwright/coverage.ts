/** `page.coverage`. */
import { TabspecError } from "../../base/errors.ts";
import { controlOf, type CoverageMeter } from "../../tab/control.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Calls, onTab } from "../core/call.ts";
import { flag, options } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";

function measuring(kind: keyof CoverageMeter): Calls<OnTab> {
  const enders = new WeakMap<Tab, () => Promise<object[]>>();
  return {
    [`coverage.start${kind}Coverage`]: onTab({
      effect: "sets",
      isLong: true,
      verb: "start measuring coverage",
      parameters: {
        options: options({ resetOnNavigation: flag, ...kind === "JS" && { reportAnonymousScripts: flag } }),
      },
      async run({ tab, recorder }, { options: { resetOnNavigation = true, reportAnonymousScripts } }) {
        if (enders.has(tab)) throw new TabspecError("it is being measured already");
        // Reading the counters resets them, so `--affected` would not know all that ran.
        recorder.record.unrepeatable ??= "it measures coverage";
        const wanted = { resetOnNavigation, reportAnonymousScripts: !!reportAnonymousScripts };
        enders.set(tab, await controlOf(tab.driver).coverage[kind](wanted));
      },
    }),
    [`coverage.stop${kind}Coverage`]: onTab({
      effect: "sets",
      isLong: true,
      verb: "stop measuring coverage",
      // Scripts' ids and counts differ from run to run.
      conceal: (recorded) => Array.isArray(recorded) ? `${recorded.length} entries` : recorded,
      async run({ tab }) {
        const end = enders.get(tab);
        enders.delete(tab);
        return await end?.() ?? [];
      },
    }),
  };
}

export const COVERAGE: Calls<OnTab> = { ...measuring("JS"), ...measuring("CSS") };
