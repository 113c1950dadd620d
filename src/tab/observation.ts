/** Snapshots of a page, put together from its frames. */
import { TabspecError, UnsupportedError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import type { Observation, ObservedElement, ObserveOptions } from "../page/observe.ts";
import type { Query } from "../page/protocol.ts";
import type { RefBox } from "../page/ref_boxes.ts";
import type { SnapshotOptions } from "../page/snapshot.ts";
import { DocumentGoneError, FrameGoneError, type Viewport } from "./driver.ts";
import { Retry } from "./elements.ts";
import type { Tab } from "./tab.ts";
import type { ElementRef, Target } from "./target.ts";

export interface PageObservation extends Pick<Observation, "title" | "scroll"> {
  url: string;
  viewport: Viewport;
  elements: ObservedElement[];
}

/** What `look` finds inside a frame element. Nothing, if that frame is empty, changing or out of the driver's reach. */
async function inside<T>(
  tab: Tab,
  progress: Progress,
  owner: ElementRef,
  look: (frameId: string) => Promise<T[]>,
): Promise<T[]> {
  try {
    const frameId = await tab.elements.frameIn(progress, owner);
    return frameId ? await look(frameId) : [];
  } catch (error) {
    if (error instanceof UnsupportedError) tab.driver.events.emit("note", `A frame was left out. ${error.message}`);
    if ([Retry, DocumentGoneError, FrameGoneError, UnsupportedError].some((kind) => error instanceof kind)) return [];
    throw error;
  }
}

/** @param root A target, or a frame's id for its whole document. */
export function observe(
  tab: Tab,
  progress: Progress,
  root: Target | string,
  options: ObserveOptions,
): Promise<PageObservation> {
  const { elements } = tab;
  const look = async (frameId: string, query?: Query): Promise<Omit<PageObservation, "url" | "viewport">> => {
    tab.driver.revealListeners?.(frameId);
    const { title, scroll, entries, nextRef } = await elements.once(
      progress,
      frameId,
      "observe",
      query,
      options,
      elements.nextRef,
    );
    elements.noteRefs(frameId, nextRef);
    const found: ObservedElement[][] = [];
    for (const entry of entries) {
      if (!("frame" in entry)) found.push([entry]);
      else {found.push(
          await inside(tab, progress, { frameId, key: entry.frame }, async (id) => (await look(id)).elements),
        );}
    }
    return { title, scroll, elements: found.flat() };
  };
  const inTurn = async (frameId: string, query?: Query) => {
    const seen = await tab.refTurns.take(progress, () => look(frameId, query));
    const url = tab.driver.frames().find(({ id }) => id === frameId)?.url ?? "";
    return { url, title: seen.title, viewport: tab.driver.viewport(), scroll: seen.scroll, elements: seen.elements };
  };
  return typeof root === "string"
    ? elements.retry(progress, () => inTurn(root))
    : elements.retryAt(progress, root, ({ frameId, query }) => inTurn(frameId, query));
}

/** What can be acted on and is not covered, by frame, with boxes in that frame's viewport. */
export function findRefBoxes(tab: Tab, progress: Progress): Promise<{ frameId: string; refs: RefBox[] }[]> {
  const { elements } = tab;
  const look = async (frameId: string): Promise<{ frameId: string; refs: RefBox[] }[]> => {
    tab.driver.revealListeners?.(frameId);
    const { entries, nextRef } = await elements.once(progress, frameId, "refBoxes", elements.nextRef);
    elements.noteRefs(frameId, nextRef);
    const found = [{ frameId, refs: entries.filter((entry) => "ref" in entry) }];
    for (const entry of entries) {
      if ("frame" in entry) found.push(...await inside(tab, progress, { frameId, key: entry.frame }, look));
    }
    return found;
  };
  return elements.retry(progress, () => tab.refTurns.take(progress, () => look(tab.mainFrame.id)));
}

/** @param root A target, or a frame's id for its whole document. */
export async function ariaSnapshot(
  tab: Tab,
  progress: Progress,
  root: Target | string,
  options: SnapshotOptions,
): Promise<string> {
  const { elements } = tab;
  const look = async (frameId: string, query: Query | undefined, base: number): Promise<string[]> => {
    const depth = options.depth === undefined ? undefined : options.depth - base;
    tab.driver.revealListeners?.(frameId);
    const { lines, nextRef } = await elements.once(
      progress,
      frameId,
      "snapshot",
      query,
      { ...options, depth },
      elements.nextRef,
    );
    elements.noteRefs(frameId, nextRef);
    const rendered: string[][] = [];
    for (const { level, text, frame } of lines) {
      const inner = frame
        ? await inside(tab, progress, { frameId, key: frame }, (id) => look(id, undefined, base + level + 1))
        : [];
      rendered.push([`${"  ".repeat(base + level)}${text}${inner.length ? ":" : ""}`], inner);
    }
    return rendered.flat();
  };
  const inTurn = (frameId: string, query?: Query) => tab.refTurns.take(progress, () => look(frameId, query, 0));
  const lines = typeof root === "string"
    ? await elements.retry(progress, () => inTurn(root))
    : await elements.retryAt(progress, root, ({ frameId, query }) => inTurn(frameId, query));
  return lines.join("\n");
}

export async function extract(
  tab: Tab,
  progress: Progress,
  frameId: string,
  format: "markdown" | "text",
): Promise<string> {
  const content = await tab.elements.retry(progress, () => tab.link.extract(progress, frameId, format));
  if (content) return content;
  throw new TabspecError("the page has no readable content", {
    next: "If a script fills the page, wait for that first, as with tab.waitForText()",
  });
}
