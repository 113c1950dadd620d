import { TabspecError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import type { Progress } from "../base/progress.ts";
import { chain, projectBox, type Projection } from "../page/projection.ts";
import type { Box } from "../page/protocol.ts";
import type { Freezing } from "../page/freezing.ts";
import type { RefBox } from "../page/ref_boxes.ts";
import { controlOf } from "./control.ts";
import { waitForFonts } from "./fonts.ts";
import { paintOver, type Picture, resize } from "./images.ts";
import { FrozenPage } from "./freezing.ts";
import { findRefBoxes } from "./observation.ts";
import { drawRefs } from "./ref_labels.ts";
import type { Tab } from "./tab.ts";
import type { Target } from "./target.ts";

export type { Picture };

const MASK_COLOR = "#ff00ff";
/** So little of a pixel is an error of rounding. */
const SLIVER = 0.001;

type Subject = Target | "page" | "viewport";

export interface Framing {
  clip?: Box;
  masks?: Target[];
  maskColor?: string;
  /** One pixel for each CSS pixel, whatever the display. */
  isCssScale?: boolean;
  /** Where the page paints nothing, the picture has nothing, rather than white. */
  isTransparent?: boolean;
  /** An element must stand still, and its picture has every pixel that it touches. */
  enclosesElement?: boolean;
  freezing?: Freezing;
  /** What can be acted on is outlined, and labelled with its ref. */
  showsRefs?: boolean;
  /** After this long, the picture is taken without the fonts that are still loading. By default it fails instead. */
  fontPatienceMs?: number;
}

export function toPicture(png: Uint8Array): Picture {
  const header = new DataView(png.buffer, png.byteOffset);
  return { png, width: header.getUint32(16), height: header.getUint32(20) };
}

export function covers(outer: Box, inner: Box): boolean {
  return inner.x >= outer.x && inner.y >= outer.y && inner.x + inner.width <= outer.x + outer.width &&
    inner.y + inner.height <= outer.y + outer.height;
}

async function wayToViewport(tab: Tab, progress: Progress, frameId: string): Promise<(inner: Box) => Box> {
  let whole: Projection | undefined;
  for (const owner of await tab.elements.ownersOf(progress, frameId)) {
    const step = await tab.elements.once(progress, owner.frameId, "frameProjection", owner.key);
    whole = whole ? chain(whole, step) : step;
  }
  return (inner) => whole ? projectBox(whole, inner) : inner;
}

/** Carries a box from a frame's viewport to the tab's. Of one that is turned on the way, it gives the bounds. */
export async function toViewportBox(tab: Tab, progress: Progress, frameId: string, inner: Box): Promise<Box> {
  return (await wayToViewport(tab, progress, frameId))(inner);
}

async function refsInViewport(tab: Tab, progress: Progress): Promise<RefBox[]> {
  const all: RefBox[][] = [];
  for (const { frameId, refs } of await findRefBoxes(tab, progress)) {
    const carry = await wayToViewport(tab, progress, frameId);
    all.push(refs.map(({ ref, box }) => ({ ref, box: carry(box) })));
  }
  return all.flat();
}

/** @param clip From the corner of the page or the viewport. */
function cut(whole: Box, clip: Box): Box {
  const [left, top] = [Math.round(Math.max(clip.x, 0)), Math.round(Math.max(clip.y, 0))];
  const width = Math.round(Math.min(clip.x + clip.width, whole.width)) - left;
  const height = Math.round(Math.min(clip.y + clip.height, whole.height)) - top;
  if (width > 0 && height > 0) return { x: whole.x + left, y: whole.y + top, width, height };
  throw new TabspecError(`the clip lies outside the picture, which is ${whole.width} × ${whole.height}`, {
    next: "A clip counts from the corner of the viewport, or with fullPage from that of the page",
  });
}

function enclosing(box: Box): Box {
  const [x, y] = [Math.floor(box.x + SLIVER), Math.floor(box.y + SLIVER)];
  const [right, bottom] = [Math.ceil(box.x + box.width - SLIVER), Math.ceil(box.y + box.height - SLIVER)];
  return { x, y, width: Math.max(1, right - x), height: Math.max(1, bottom - y) };
}

async function areaOf(
  tab: Tab,
  progress: Progress,
  subject: Subject,
  { clip, enclosesElement }: Framing,
): Promise<{ clip: Box; view: Box }> {
  const layout = () => tab.elements.inFrame(progress, tab.mainFrame.id, "layout");
  if (typeof subject === "string") {
    const { page, view } = await layout();
    const whole = subject === "page" ? page : view;
    return { clip: clip ? cut(whole, clip) : whole, view };
  }
  if (enclosesElement) await tab.elements.on(progress, subject, "requireState", "stable");
  const revealed = await tab.elements.on(progress, subject, "reveal");
  const box = await toViewportBox(tab, progress, revealed.frameId, revealed.value);
  const { view } = await layout();
  if (enclosesElement) return { clip: enclosing({ ...box, x: box.x + view.x, y: box.y + view.y }), view };
  const [x, y] = [Math.round(box.x + view.x), Math.round(box.y + view.y)];
  return {
    clip: { x, y, width: Math.max(1, Math.round(box.width)), height: Math.max(1, Math.round(box.height)) },
    view,
  };
}

export function capture(tab: Tab, progress: Progress, subject: Subject, framing: Framing = {}): Promise<Picture> {
  const { clip, masks = [], maskColor = MASK_COLOR, isCssScale, freezing, fontPatienceMs, showsRefs } = framing;
  return tab.captureTurns.take(progress, async () => {
    await using page = new FrozenPage(tab, progress);
    if (freezing) await page.freeze(freezing);
    // An element that is yet to come may bring a font with it.
    if (typeof subject !== "string") await tab.elements.on(progress, subject, "reveal");
    const hasWaited = await waitForFonts(tab, progress, fontPatienceMs);
    if (hasWaited && freezing) await page.freeze(freezing);
    if (subject === "page" && (masks.length || showsRefs)) await page.rewind();
    const isWholeView = subject === "viewport" && !clip;
    const area = isWholeView && !masks.length && !isCssScale && !showsRefs
      ? undefined
      : await areaOf(tab, progress, subject, framing);
    const side = Math.max(area?.clip.width ?? 0, area?.clip.height ?? 0) * tab.driver.viewport().deviceScaleFactor;
    if (side > LIMITS.screenshotSide) {
      throw new TabspecError(`the picture would be ${side} pixels long, and the limit is ${LIMITS.screenshotSide}`, {
        next: "Capture one element with { selector }, or scroll and capture the viewport",
      });
    }
    const { matches } = progress;
    const refs = showsRefs ? await refsInViewport(tab, progress) : [];
    const covered: Box[] = [];
    for (const mask of masks) {
      for (const { frameId, box } of await page.conceal(mask)) {
        covered.push(await toViewportBox(tab, progress, frameId, box));
      }
    }
    progress.matches = matches;
    progress.obstacle = {
      reason: "the page has not drawn a frame",
      next: "A script on the page may be stuck in a loop",
    };
    await using _background = framing.isTransparent ? await controlOf(tab.driver).omitBackground() : undefined;
    let picture = toPicture(await tab.driver.screenshot(progress, isWholeView ? undefined : area));
    if (isWholeView && !framing.isTransparent) {
      tab.latestView = { png: picture.png, at: performance.now() };
    }
    if (!area) return picture;

    if (isCssScale && picture.width !== area.clip.width) {
      picture = toPicture(await resize(picture.png, area.clip.width, area.clip.height));
    }
    const scale = picture.width / area.clip.width;
    const inPicture = ({ x, y, width, height }: Box) => ({
      x: (x + area.view.x - area.clip.x) * scale,
      y: (y + area.view.y - area.clip.y) * scale,
      width: width * scale,
      height: height * scale,
    });
    // Painted here rather than in the page, where a dialog or a z-index could get on top.
    if (covered.length) picture = toPicture(await paintOver(picture.png, covered.map(inPicture), maskColor));
    if (!refs.length) return picture;
    return toPicture(await drawRefs(picture.png, refs.map(({ ref, box }) => ({ ref, box: inPicture(box) })), scale));
  });
}
