import * as z from "zod";
import type { View } from "../../engine.ts";
import { evaluate } from "../evaluation.ts";
import { inTime, NativeError } from "../native_error.ts";
import { AGENT } from "../wire.ts";
import { type NativeCalls, onPage } from "./call.ts";

/** A dialog that opens later is no longer taken for the script's doing. */
const OWN_DIALOGS_MS = 1000;
const FrameId = z.string().nullish().transform((id) => id ?? undefined);

/** Its place in its parent's `window.frames`. As in the app, a frame in a shadow tree has none. */
const indexOf = (view: View, frameId: string) => evaluate(view, { source: `${AGENT}.indexInParent`, frameId });

async function contentFrames(view: View, frameId = view.topFrameId, elements: string[]) {
  const children = (await view.frames()).filter(({ parentFrameId }) => parentFrameId === frameId);
  const indexes = await Promise.all(children.map((child) => indexOf(view, child.frameId).catch(() => {})));
  return Promise.all(elements.map(async (element) => {
    const index = await evaluate(view, { source: `${AGENT}.indexOfContent`, frameId, handles: [element] });
    const child = index === -1 ? undefined : children[indexes.indexOf(index)];
    return child ? { frameId: child.frameId } : null;
  }));
}

export const FRAME_CALLS: NativeCalls = {
  "frames.list": onPage({}, async (_attachment, _params, view) => {
    const frames = await view.frames();
    return frames.map(({ origin, ...frame }) => ({ ...frame, crossOrigin: origin !== frames[0]!.origin }));
  }),

  "frame.evaluate": onPage({
    source: z.string(),
    world: z.enum(["page", "agent"]).default("page"),
    frameId: FrameId,
    args: z.array(z.unknown()).optional(),
    handles: z.array(z.string()).optional(),
    timeoutMs: z.number().default(0),
  }, (attachment, { timeoutMs, ...evaluation }, view) => {
    return attachment.act(() => inTime(timeoutMs, "evaluating", evaluate(view, evaluation)), OWN_DIALOGS_MS);
  }),

  "frame.contentFrame": onPage({ frameId: FrameId, element: z.string() }, async (_, { frameId, element }, view) => {
    return (await contentFrames(view, frameId, [element]))[0];
  }),

  "frame.contentFrames": onPage(
    { frameId: FrameId, elements: z.array(z.string()) },
    (_, { frameId, elements }, view) => {
      return contentFrames(view, frameId, elements);
    },
  ),

  "frame.ownerBox": onPage({ frameId: z.string() }, async (_, { frameId }, view) => {
    const frame = (await view.frames()).find((frame) => frame.frameId === frameId);
    if (!frame) throw new NativeError("stale", "Frame is detached");
    if (!frame.parentFrameId) return { x: 0, y: 0, width: 0, height: 0 };
    const args = [await indexOf(view, frameId)];
    return evaluate(view, { source: `${AGENT}.boxOfFrame`, frameId: frame.parentFrameId, args });
  }),
};
