import { TabspecError } from "../../../base/errors.ts";
import type { Context } from "../../../browser/context.ts";
import type { Download, Exchange } from "../../../tab/driver.ts";
import type { Place } from "../places.ts";
import type { ScriptObject } from "../receivers.ts";
import type { HeldRoute } from "../remotes.ts";
import type { Checked } from "./arguments.ts";
import type { Recorded, Stage } from "./stage.ts";

/** What a call is made on. Which of these it has is in `Scopes`. */
export type Placed = Partial<Place & { exchange: Exchange; download: Download; route: HeldRoute; context: Context }>;

function outsideTabs({ receiver, remotes }: Recorded): Placed {
  switch (receiver.kind) {
    case "context":
    case "request":
      return { context: remotes.context(receiver.context) };
    case "response":
      return { exchange: remotes.exchange(receiver.id) };
    case "download":
      return { download: remotes.download(receiver.id) };
    case "route":
      return { route: remotes.route(receiver.id), context: remotes.route(receiver.id).context };
    default:
      return {};
  }
}

/** Finds the receiver and the selector's target in the object tree, and ends the call if its tab ends. */
export const findPlace: Stage<Recorded & Checked, Placed> = async (call, next) => {
  const { receiver, member, args, places, progress, trail } = call;
  const place = places.find(receiver);
  if (!place) {
    const placed = outsideTabs(call);
    const needsOpen = receiver.kind === "context" && !member.outlivesReceiver?.(args);
    if (needsOpen && placed.context!.isClosed) throw new TabspecError("the context was closed");
    return await next(placed);
  }
  place.tab.isUsed = true;
  if (!place.tab.opener) call.browser.lastUsed = place.tab;
  if (member.outlivesReceiver?.(args)) return await next(place);
  if (place.handle?.endedBy) throw place.handle.endedBy;

  const tab = trail.tab = place.tab;
  tab.closed.throwIfAborted();
  const target = trail.target = member.takesSelector
    ? places.narrow(place, args.selector as string | ScriptObject)
    : place.target;
  const abort = () => progress.abort(tab.closed.reason);
  tab.closed.addEventListener("abort", abort);
  try {
    return await next({ ...place, target });
  } catch (error) {
    // A popup's button that closes the popup has done its job.
    if (!(progress.isInputSent && tab.closed.aborted && !tab.hasCrashed)) throw error;
  } finally {
    tab.closed.removeEventListener("abort", abort);
  }
};
