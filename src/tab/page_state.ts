/** A page's state, put together from its frames. It hands out no refs, and scrolls nothing. */
import { TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import type { Point } from "../page/protocol.ts";
import type { DocumentContent, DocumentState } from "../page/state.ts";
import { LONG_ATTRIBUTES, LONG_TEXT_CHARS, type StateNode } from "../page/state_node.ts";
import type { Located } from "./elements.ts";
import type { Tab } from "./tab.ts";
import type { Target } from "./target.ts";

export { LONG_ATTRIBUTES, LONG_TEXT_CHARS, type Point, type StateNode };

export interface TakenDocument extends Pick<DocumentState, "url" | "scroll" | "prefersDark"> {
  target?: NonNullable<DocumentState["targets"][number]>;
  /** The same object for as long as the document does not change. */
  content: DocumentContent;
  frames: { id: number; key: string; document: TakenDocument }[];
}

export interface TakenState {
  document: TakenDocument;
  viewport: { width: number; height: number };
  point?: Point;
}

/** By frame. */
const latestContents = new WeakMap<Tab, Map<string, DocumentContent>>();

/** @returns The same document for each of `places`, with that one as its target. */
async function takeDocument(
  tab: Tab,
  progress: Progress,
  frameId: string,
  places: (Located | undefined)[],
): Promise<TakenDocument[]> {
  const latest = latestContents.get(tab) ?? latestContents.set(tab, new Map()).get(tab)!;
  const known = latest.get(frameId);
  const queries = places.map((at) => at?.frameId === frameId ? at.query : undefined);
  const ask = () => tab.elements.once(progress, frameId, "state", known?.version, queries);
  let answer = await ask();
  while (!answer) answer = await tab.link.installStates(progress, frameId).then(ask);
  if ("leftOut" in answer) throw new TabspecError(answer.leftOut);
  const { content = known!, frames: owners, targets, ...rest } = answer;
  for (const key in content.texts) content.texts[key] ??= known!.texts[key]!;
  latest.set(frameId, content);
  const frames = await Promise.all(owners.map(async (owner) => {
    try {
      const inner = await tab.elements.frameIn(progress, { frameId, key: owner.key });
      return inner ? [{ owner, documents: await takeDocument(tab, progress, inner, places) }] : [];
    } catch {
      // It is empty, changing, too large or out of the driver's reach, which is no reason to lose the rest.
      progress.signal.throwIfAborted();
      return [];
    }
  }));
  return targets.map((target, i) => ({
    ...{ ...rest, content, target: target ?? undefined },
    frames: frames.flat().map(({ owner, documents }) => ({ ...owner, document: documents[i]! })),
  }));
}

/** Looks once, and gives a state for each of `targets`. */
export function statesOf(tab: Tab, progress: Progress, targets: (Target | undefined)[]): Promise<TakenState[]> {
  return tab.elements.retry(progress, async () => {
    const places = await Promise.all(
      targets.map((target) => target && tab.elements.locate(progress, target).catch(() => undefined)),
    );
    const { width, height } = tab.driver.viewport();
    const documents = await takeDocument(tab, progress, tab.mainFrame.id, places);
    return documents.map((document) => ({ document, viewport: { width, height } }));
  });
}

const element = (id: number, tagName: string, ...childNodes: StateNode[]): StateNode => (
  { type: 2, id, tagName, attributes: {}, childNodes }
);
const BLANK: StateNode = {
  type: 0,
  id: 1,
  compatMode: "BackCompat",
  childNodes: [element(2, "html", element(3, "head"), element(4, "body"))],
};

/** For a tab that is known to be as it was opened. Asking it would cost as much as several other states. */
export function blankState(tab: Tab): TakenState {
  const { width, height } = tab.driver.viewport();
  const content = { version: "", json: JSON.stringify(BLANK), texts: {}, lines: [] };
  return { document: { url: "about:blank", scroll: { x: 0, y: 0 }, content, frames: [] }, viewport: { width, height } };
}

export function ariaLinesOf({ content, frames }: TakenDocument, base = 0): string[] {
  return content.lines.flatMap(({ level, text, frame }) => {
    const document = frame && frames.find(({ key }) => key === frame)?.document;
    const inner = document ? ariaLinesOf(document, base + level + 1) : [];
    return [`${"  ".repeat(base + level)}${text}${inner.length ? ":" : ""}`, ...inner];
  });
}
