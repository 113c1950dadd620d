/** The default timeouts that a test sets, for a page or for its whole context. */
import type { Context } from "../../browser/context.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTabOrContext } from "../core/call.ts";
import type { Dialect } from "../core/dialect.ts";
import { milliseconds } from "../core/parameters.ts";
import type { OnTabOrContext } from "../core/scope.ts";

interface Timeouts {
  action?: number;
  navigation?: number;
  /** The limit for navigations has been taken away, so that for actions counts for them too. */
  isShared?: boolean;
}

const byOwner = new WeakMap<Context | Tab, Timeouts>();

export function setTimeouts(owner: Context | Tab, timeouts: Timeouts): void {
  byOwner.set(owner, { ...byOwner.get(owner), ...timeouts });
}

export const presetTimeout: Dialect["presetTimeout"] = ({ defaultTimeout }, { context, tab }) => {
  if (!context || defaultTimeout === "none") return undefined;
  const [own, shared] = [byOwner.get(tab ?? context.firstTab), byOwner.get(context)];
  return defaultTimeout === "navigation"
    ? own?.navigation ?? own?.action ?? shared?.navigation ?? (shared?.isShared ? shared.action : undefined)
    : own?.action ?? shared?.action;
};

function setting(which: keyof Timeouts): Call<OnTabOrContext> {
  return onTabOrContext({
    effect: "sets",
    isLong: true,
    verb: "set the timeout",
    parameters: { timeout: milliseconds.optional() },
    run: ({ context, tab }, { timeout }) =>
      setTimeouts(tab ?? context, { [which]: timeout, ...which === "navigation" && { isShared: true } }),
  });
}

export const TIMEOUT_SETTERS: Calls<OnTabOrContext> = {
  setDefaultTimeout: setting("action"),
  setDefaultNavigationTimeout: setting("navigation"),
};
