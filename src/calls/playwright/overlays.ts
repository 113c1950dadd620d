/** `addLocatorHandler` and `removeLocatorHandler`. */
import * as z from "zod";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { type Calls, onTab } from "../core/call.ts";
import { flag, options, scriptFunction } from "../core/parameters.ts";
import { within } from "../core/places.ts";
import { ScriptObject } from "../core/receivers.ts";
import type { OnTab } from "../core/scope.ts";

const locator = z.instanceof(ScriptObject, { error: "expected a locator" });

export const LOCATOR_HANDLERS: Calls<OnTab> = {
  addLocatorHandler: onTab({
    effect: "sets",
    verb: "add a handler for",
    parameters: {
      locator,
      handler: scriptFunction,
      options: options({ times: z.number().int().nonnegative().optional(), noWaitAfter: flag }),
    },
    run(scope, { locator, handler, options: { times = Infinity, noWaitAfter = false } }) {
      const label = scope.remotes.show(locator);
      const dismiss = () =>
        handler.invoke().catch((error) => {
          throw new TabspecError(messageOf(error).replace("the predicate", `the handler for ${label}`));
        });
      scope.tab.overlays.all.push({
        label,
        target: within(scope, locator),
        dismiss,
        timesLeft: times,
        mayStay: noWaitAfter,
      });
    },
  }),
  removeLocatorHandler: onTab({
    effect: "sets",
    verb: "remove the handlers for",
    parameters: { locator },
    run({ tab: { overlays }, remotes }, { locator }) {
      overlays.all = overlays.all.filter(({ label }) => label !== remotes.show(locator));
    },
  }),
};
