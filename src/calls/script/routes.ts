/** A script's routes. */
import { type Calls, onTabOrContext } from "../core/call.ts";
import { isPlainObject, matcher } from "../core/parameters.ts";
import type { OnTabOrContext } from "../core/scope.ts";
import { handlerOrAnswer, routing } from "../core/shared/routes.ts";

const { route, unroute, unrouteAll } = routing(handlerOrAnswer);

/** oh-my-pi writes `{ abort: true }`, and gives JSON as the `body`. */
function toAnswer(given: unknown): unknown {
  if (!isPlainObject(given)) return given;
  const { body, ...rest } = given;
  if (given.abort === true && Object.keys(given).length === 1) return "abort";
  return (isPlainObject(body) || Array.isArray(body)) && !("json" in rest) ? { ...rest, json: body } : given;
}

export const ROUTE_CALLS: Calls<OnTabOrContext> = {
  route: { ...route!, rearrange: ([url, answer, ...rest]) => [url, toAnswer(answer), ...rest] },
  unroute: {
    ...unroute!,
    parameters: { ...unroute!.parameters, url: matcher.optional() },
    run: (scope, args) => args.url === undefined ? unrouteAll!.run(scope, { options: {} }) : unroute!.run(scope, args),
  },
  unrouteAll: unrouteAll!,
  routes: onTabOrContext({
    effect: "reads",
    verb: "list the routes",
    run: ({ context, tab }) =>
      context.routes.inOrder.filter((each) => each.tab === tab && each.timesLeft).map(({ pattern }) => ({ pattern })),
  }),
};
