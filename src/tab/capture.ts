import { TabspecError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import type { Progress } from "../base/progress.ts";
import type { Box } from "../page/protocol.ts";
import type { Tab } from "./tab.ts";
import type { Target } from "./target.ts";

export interface Picture {
  png: Uint8Array;
  width: number;
  height: number;
}

export function toPicture(png: Uint8Array): Picture {
  const header = new DataView(png.buffer, png.byteOffset);
  return { png, width: header.getUint32(16), height: header.getUint32(20) };
}

export function covers(outer: Box, inner: Box): boolean {
  return inner.x >= outer.x && inner.y >= outer.y && inner.x + inner.width <= outer.x + outer.width &&
    inner.y + inner.height <= outer.y + outer.height;
}

/** Carries a box from a frame's viewport to the tab's. */
export async function toViewportBox(tab: Tab, progress: Progress, frameId: string, inner: Box): Promise<Box> {
  let box = inner;
  for (const owner of await tab.elements.ownersOf(progress, frameId)) {
    const { x, y, scale } = await tab.elements.once(progress, owner.frameId, "frameOrigin", owner.key);
    box = { x: x + box.x * scale, y: y + box.y * scale, width: box.width * scale, height: box.height * scale };
  }
  return box;
}

async function areaOf(tab: Tab, progress: Progress, subject: Target | "page"): Promise<{ clip: Box; view: Box }> {
  const layout = () => tab.elements.inFrame(progress, tab.mainFrame.id, "layout");
  if (subject === "page") {
    const { page, view } = await layout();
    return { clip: page, view };
  }
  const revealed = await tab.elements.on(progress, subject, "reveal");
  const box = await toViewportBox(tab, progress, revealed.frameId, revealed.value);
  const { view } = await layout();
  const [x, y] = [Math.round(box.x + view.x), Math.round(box.y + view.y)];
  return {
    clip: { x, y, width: Math.max(1, Math.round(box.width)), height: Math.max(1, Math.round(box.height)) },
    view,
  };
}

export function capture(tab: Tab, progress: Progress, subject: Target | "page" | "viewport"): Promise<Picture> {
  return tab.captureTurns.take(progress, async () => {
    const area = subject === "viewport" ? undefined : await areaOf(tab, progress, subject);
    const side = Math.max(area?.clip.width ?? 0, area?.clip.height ?? 0) * tab.driver.viewport().deviceScaleFactor;
    if (side > LIMITS.screenshotSide) {
      throw new TabspecError(`the picture would be ${side} pixels long, and the limit is ${LIMITS.screenshotSide}`, {
        next: "Capture one element with { selector }, or scroll and capture the viewport",
      });
    }
    progress.obstacle = {
      reason: "the page has not drawn a frame",
      next: "A script on the page may be stuck in a loop",
    };
    return toPicture(await tab.driver.screenshot(progress, area));
  });
}
