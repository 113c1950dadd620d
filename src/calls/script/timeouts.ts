/** The default timeouts that a script sets for its tab. */
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import type { Dialect } from "../core/dialect.ts";
import { milliseconds } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";

const byTab = new WeakMap<Tab, { action?: number; navigation?: number }>();

export const presetTimeout: Dialect["presetTimeout"] = ({ defaultTimeout, about }, { tab }) => {
  if (!tab || defaultTimeout === "none") return undefined;
  const { action, navigation = action } = byTab.get(tab) ?? {};
  return defaultTimeout === "navigation" || about === "navigation" ? navigation : action;
};

function setting(which: "action" | "navigation"): Call<OnTab> {
  return onTab({
    effect: "sets",
    defaultTimeout: "none",
    verb: "set the timeout",
    parameters: { timeout: milliseconds },
    run: ({ tab }, { timeout }) => void byTab.set(tab, { ...byTab.get(tab), [which]: timeout }),
  });
}

export const TIMEOUT_CALLS: Calls<OnTab> = {
  setDefaultTimeout: setting("action"),
  setDefaultNavigationTimeout: setting("navigation"),
};
