/** A script's calls that describe a document. */
import { TabspecError } from "../../base/errors.ts";
import { ariaSnapshot, observe } from "../../tab/observation.ts";
import { describeChanges } from "../../tab/snapshot_changes.ts";
import { type Calls, onTab } from "../core/call.ts";
import { flag, options, selector } from "../core/parameters.ts";
import { within } from "../core/places.ts";
import type { OnTab } from "../core/scope.ts";
import { snapshotOptions } from "../core/shared/elements.ts";

const pageSnapshotOptions = options({
  ...snapshotOptions.unwrap().shape,
  interactive: flag,
  diff: flag,
  selector: selector.optional(),
  compact: flag,
  urls: flag,
});

export const SEEING: Calls<OnTab> = {
  observe: onTab({
    effect: "reads",
    about: "observation",
    verb: "observe the page",
    parameters: {
      options: options({ includeAll: flag, viewportOnly: flag, selector: selector.optional(), compact: flag }),
    },
    run: (scope, { options: { selector, ...options } }) =>
      observe(scope.tab, scope.progress, selector ? within(scope, selector) : scope.frameId, options),
  }),
  ariaSnapshot: onTab({
    effect: "reads",
    about: "snapshot",
    verb: "take a snapshot",
    parameters: { selector: selector.nullish(), options: pageSnapshotOptions },
    rearrange: (args) =>
      args.length === 1 && Object.getPrototypeOf(args[0] ?? "") === Object.prototype ? [undefined, ...args] : args,
    async run(scope, { selector, options }) {
      if (selector && options.selector) {
        throw new TabspecError("it has a selector both as an argument and as an option", { next: "Leave one out" });
      }
      const region = selector || options.selector;
      const root = region ? within(scope, region) : scope.frameId;
      const { depth, boxes = false, interactive = false, compact = false, urls = !interactive && !compact } = options;
      const view = { depth, boxes, interactive, compact, urls };
      const snapshot = await ariaSnapshot(scope.tab, scope.progress, root, view);
      const previous = scope.tab.latestSnapshots.replace([root, view], snapshot);
      return options.diff && previous !== undefined ? describeChanges(previous, snapshot) : snapshot;
    },
  }),
};
