/** `ariaSnapshot` and `ariaSnapshotJSON`. */
import * as z from "zod";
import { attemptWithin } from "../../base/progress.ts";
import type { Outline } from "../../page/protocol.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { flag, options } from "../core/parameters.ts";
import { documentOf } from "../core/places.ts";
import type { OnTab } from "../core/scope.ts";
import { render, toJson } from "../expect/aria_render.ts";

type Nodes = (Outline | string)[];

/** A frame that is still on its way is left empty. */
const FRAME_PATIENCE_MS = 2000;

const snapshotOptions = options({
  depth: z.number().int().positive().optional(),
  boxes: flag,
  mode: z.enum(["default", "ai"]).optional(),
});

function framesIn(nodes: Nodes): Outline[] {
  return nodes.flatMap((node) => typeof node === "string" ? [] : node.frame ? [node] : framesIn(node.children));
}

async function outlineOf(scope: OnTab, given: z.output<typeof snapshotOptions>): Promise<Nodes> {
  const { tab: { elements }, progress, target } = scope;
  const { frameId, nodes } = await elements.retryAt(progress, target, async ({ frameId, query }) => {
    const how = { boxes: given.boxes, refPrefix: given.mode === "ai" ? elements.ariaRefPrefix(frameId) : undefined };
    return {
      frameId,
      nodes: await elements.once(progress, frameId, "outline", query.steps.length ? query : undefined, how),
    };
  });
  await Promise.all(
    framesIn(nodes).map((owner) =>
      attemptWithin(FRAME_PATIENCE_MS, async (progress) => {
        const inner = await elements.frameIn(progress, { frameId, key: owner.frame! });
        if (inner) owner.children = await outlineOf({ ...scope, progress, target: documentOf(inner) }, given);
      }, progress.signal)
    ),
  );
  return nodes;
}

function snapshotting(show: (nodes: Nodes, depth?: number) => unknown): Call<OnTab> {
  return onTab({
    effect: "reads",
    about: "snapshot",
    verb: "take a snapshot of",
    parameters: { options: snapshotOptions },
    run: async (scope, { options }) => show(await outlineOf(scope, options), options.depth),
  });
}

export const SNAPSHOTS: Calls<OnTab> = {
  ariaSnapshot: snapshotting((nodes, depth) => render(nodes, depth).join("\n")),
  ariaSnapshotJSON: snapshotting(toJson),
};
