/** Works out selectors for refs at the moment of use, while their nodes exist, for whoever keeps a script as a spec. */
import { attemptWithin } from "../../../base/progress.ts";
import type { Query } from "../../../page/protocol.ts";
import type { RefUse } from "../ref_use.ts";
import type { Placed } from "./place.ts";
import type { Recorded, Stage } from "./stage.ts";

const PATIENCE_MS = 10_000;

function argumentOf(args: unknown[], written: string): RefUse["argument"] {
  if (args.includes(written)) return { index: args.indexOf(written) };
  const options = args.findIndex((arg) => Object(arg).selector === written);
  if (options >= 0) return { index: options, key: "selector" };
  // An id from observe() is a ref's number.
  return typeof args[0] !== "object" && `e${args[0]}` === written ? { index: 0 } : undefined;
}

/** Has `onRefUse` told of each ref that the call goes on to use. It adds nothing to the record. */
export const watchRefs: Stage<Recorded & Placed> = (call, next) => {
  const { onRefUse, recorder: { redactor }, tab, progress, name, given, position } = call;
  if (!onRefUse || !tab) return next({});
  const seen = new Set<string>();
  progress.beforeRef = async ({ ref, written, home, from }) => {
    if (seen.has(written)) return;
    seen.add(written);
    const route = await attemptWithin(PATIENCE_MS, async (aside) => {
      const selectorsOf = async (frameId: string, step: Query["steps"][number]) => {
        const found = await tab.elements.once(aside, frameId, "stableSelectors", { steps: [step], strict: false });
        return redactor.prose(found.best) === found.best ? found : { ...found, best: found.byPlace };
      };
      const route = [await selectorsOf(home, { by: "selector", selector: `e${ref}` })];
      for (const { frameId, key } of home === from ? [] : await tab.elements.ownersOf(aside, home)) {
        route.unshift(await selectorsOf(frameId, { by: "handle", key }));
        if (frameId === from) break;
      }
      return route;
    }, progress.signal);
    const member = name.slice(name.indexOf(".") + 1);
    onRefUse({ ref, written, member, position, origin: call.origin?.(), argument: argumentOf(given, written), route });
  };
  return next({});
};
