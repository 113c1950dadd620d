/** Works out selectors for refs at the moment of use, while their nodes exist, for whoever keeps a script as a spec. */
import type { SourcePosition } from "../base/errors.ts";
import { attemptWithin, type Progress } from "../base/progress.ts";
import type { Query } from "../page/protocol.ts";
import type { StableSelectors } from "../page/stable_selector.ts";
import type { Tab } from "../tab/tab.ts";
import type { SpecContext } from "./definition.ts";
import type { CallRequest } from "./perform.ts";

export interface RefUse {
  ref: number;
  /** The whole selector that began with it. */
  written: string;
  member: string;
  position: SourcePosition | undefined;
  /** Which argument held it, and under which key if that is an options object. Absent if none did. */
  argument?: { index: number; key?: "selector" };
  /** The frames to enter, outermost first, and then the element. Absent if its node had gone. */
  route?: StableSelectors[];
}

const PATIENCE_MS = 10_000;

function argumentOf({ member, args }: CallRequest, written: string): RefUse["argument"] {
  const index = member === "id" ? 0 : args.indexOf(written);
  if (index >= 0) return { index };
  const options = args.findIndex((arg) => Object(arg).selector === written);
  return options >= 0 ? { index: options, key: "selector" } : undefined;
}

/** Has `onRefUse` told of each ref that the call goes on to use. It adds nothing to the record. */
export function watchRefs(
  { onRefUse, recorder: { redactor } }: SpecContext,
  request: CallRequest,
  tab: Tab,
  progress: Progress,
): void {
  if (!onRefUse) return;
  const seen = new Set<string>();
  progress.beforeRef = async ({ ref, written, home, from }) => {
    if (seen.has(written)) return;
    seen.add(written);
    const route = await attemptWithin(PATIENCE_MS, async (aside) => {
      const name = async (frameId: string, step: Query["steps"][number]) => {
        const found = await tab.elements.once(aside, frameId, "stableSelectors", { steps: [step], strict: false });
        return redactor.prose(found.best) === found.best ? found : { ...found, best: found.byPlace };
      };
      const route = [await name(home, { by: "selector", selector: `e${ref}` })];
      for (const { frameId, key } of home === from ? [] : await tab.elements.ownersOf(aside, home)) {
        route.unshift(await name(frameId, { by: "handle", key }));
        if (frameId === from) break;
      }
      return route;
    }, progress.signal);
    const { member, position } = request;
    onRefUse({ ref, written, member, position, argument: argumentOf(request, written), route });
  };
}
