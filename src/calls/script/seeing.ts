/** A script's calls that describe a document. */
import { ariaSnapshot, observe } from "../../tab/observation.ts";
import { type Calls, onTab } from "../core/call.ts";
import { flag, options, selector } from "../core/parameters.ts";
import { within } from "../core/places.ts";
import type { OnTab } from "../core/scope.ts";
import { snapshotOptions } from "../core/shared/elements.ts";

export const SEEING: Calls<OnTab> = {
  observe: onTab({
    effect: "reads",
    about: "observation",
    verb: "observe the page",
    parameters: { options: options({ includeAll: flag, viewportOnly: flag }) },
    run: ({ tab, progress, frameId }, { options }) => observe(tab, progress, frameId, options),
  }),
  ariaSnapshot: onTab({
    effect: "reads",
    about: "snapshot",
    verb: "take a snapshot",
    parameters: { selector: selector.nullish(), options: snapshotOptions },
    rearrange: (args) =>
      args.length === 1 && Object.getPrototypeOf(args[0] ?? "") === Object.prototype ? [undefined, ...args] : args,
    run: (scope, { selector, options }) =>
      ariaSnapshot(scope.tab, scope.progress, selector ? within(scope, selector) : scope.frameId, options),
  }),
};
