/** Routes with Playwright's globs. Those of a page come before those of its context, and each removes only its own. */
import type * as z from "zod";
import type { Route } from "../../network/traffic_control.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Call } from "../definition.ts";
import { type matcher, scriptFunction } from "../parameters.ts";
import { ROUTING_CALLS } from "../route_calls.ts";
import { toRegExp } from "./url_glob.ts";

const contextRoutes = new WeakSet<Route>();

function onOwnRoutes(base: Call): Call {
  return {
    ...base,
    run(context, args) {
      const { control } = context.network;
      const isContext = context.receiverKind === "context";
      const given = args.url as z.output<typeof matcher> | undefined;
      const url = given === undefined || given instanceof ScriptFunction ? given : toRegExp(context, given);
      const others = control.routes.filter((route) => contextRoutes.has(route) !== isContext);
      control.routes = control.routes.filter((route) => !others.includes(route));
      // With a function for a handler, the list has changed by the time that this returns.
      const done = base.run(context, { ...args, url });
      if (isContext) control.routes.forEach((route) => contextRoutes.add(route));
      control.routes = isContext ? [...others, ...control.routes] : [...control.routes, ...others];
      return done;
    },
  };
}

const route = ROUTING_CALLS.route!;

export const ROUTING: Record<string, Call> = {
  route: onOwnRoutes({ ...route, parameters: { ...route.parameters, handler: scriptFunction } }),
  unroute: onOwnRoutes(ROUTING_CALLS.unroute!),
  unrouteAll: onOwnRoutes(ROUTING_CALLS.unrouteAll!),
};
