/** Everything that the tab can ask of a document. Each operation makes one attempt; the tab retries. */
import { revealingHoverRule } from "./css_hover.ts";
import { outlineOf, type OutlineOptions } from "./aria_outline.ts";
import { dispatchEvent } from "./dispatch.ts";
import { offer, offered } from "./handover.ts";
import { focusLeniently, type LenientChoice, prepareFillLeniently, selectLeniently } from "./lenient.ts";
import { controlOf, isFrame, isVisible, normalizeSpace, preview, shorten } from "./dom.ts";
import * as fields from "./fields.ts";
import { blur } from "./focusing.ts";
import { frameProjection } from "./frame_projection.ts";
import { hideHighlight, highlight } from "./highlights.ts";
import { arm, settle } from "./guard.ts";
import { isMoving } from "./motion.ts";
import { nextFrame } from "./pacing.ts";
import { diagnose } from "./nearest.ts";
import { elementByKey, isOfThisDocument, keyOf, nodeByKey } from "./nodes.ts";
import { observe, type ObserveOptions } from "./observe.ts";
import { NotYet, Refusal } from "./outcome.ts";
import { aim, type AimOptions, aimThroughFrame, boxesOf, requireVisible, scrollTo } from "./pointer.ts";
import { type Probe, probes } from "./probes.ts";
import {
  BORROW_EVENT,
  type ElementState,
  GIVE_EVENT,
  LEND_EVENT,
  type Point,
  type Query,
  type TextPattern,
} from "./protocol.ts";
import { PLAYWRIGHT_READERS } from "./playwright_readers.ts";
import { bestSelector } from "./query.ts";
import { boxOf, type Reader, readers } from "./readers.ts";
import type { Resolver } from "./resolve.ts";
import { drop, readyState, selectText, setContent } from "./scripted.ts";
import { mainScroller, overflows } from "./scrolling.ts";
import { claimSelections, releaseInputSelections, type SelectionReach } from "./selection.ts";
import { interactiveSnapshot } from "./interactive_snapshot.ts";
import { refBoxes } from "./ref_boxes.ts";
import { snapshot, type SnapshotOptions } from "./snapshot.ts";
import { stableSelectors } from "./stable_selector.ts";
import { documentState } from "./state.ts";
import { conceal, freeze, type Freezing, loadingFonts, rewind, unfreeze } from "./freezing.ts";
import { type StorageArea, type StorageCall, useStorage } from "./storage.ts";
import { shownText } from "./text_engine.ts";

function rootOf(find: Resolver, query: Query | undefined): Element {
  const root = query ? find.one(query) : document.body ?? document.documentElement;
  if (!root) throw new NotYet("the document is still empty");
  return root;
}

function waitForState(find: Resolver, query: Query, state: ElementState): string | null {
  if (state === "attached" || state === "visible") {
    const element = (state === "attached" && query.steps.length === 1 ? find.evenDetached(query) : find).one(query);
    if (state === "visible") requireVisible(element);
    return keyOf(element);
  }
  const element = firstUnlessStale(find, query);
  if (element && (state === "detached" || isVisible(element))) {
    throw new NotYet(`${preview(element)} is still ${state === "hidden" ? "visible" : "in the page"}`);
  }
  return null;
}

/** For questions to which "it has gone" is an answer. */
function firstUnlessStale(find: Resolver, query: Query): Element | undefined {
  return unlessStale(() => find.first(query));
}

function unlessStale<T>(search: () => T): T | undefined {
  try {
    return search();
  } catch (error) {
    if (!(error instanceof Refusal && error.message.includes(" is stale: "))) throw error;
  }
}

export const operations = {
  waitForState,
  keys: (find: Resolver, query: Query) => find.evenDetached(query).all(query).map(keyOf),
  firstKey(find: Resolver, query: Query) {
    const element = find.evenDetached(query).first(query);
    return element ? keyOf(element) : null;
  },
  count: (find: Resolver, query: Query) => find.all(query).length,
  isVisible(find: Resolver, query: Query) {
    const element = firstUnlessStale(find, query);
    return !!element && isVisible(element);
  },
  read(find: Resolver, query: Query, reader: Reader, name: string = "") {
    const element = (/^(text|inner|attr)/.test(reader) ? find.evenDetached(query) : find).one(query);
    const hasEmptyBox = reader === "box" && query.isLenient && element.getClientRects().length;
    const read = (query.isLenient && PLAYWRIGHT_READERS[reader]) || readers[reader];
    return hasEmptyBox ? boxOf(element) : read(element, name);
  },
  readAll: (find: Resolver, query: Query, reader: Reader) => find.all(query).map((each) => readers[reader](each, "")),
  diagnose: (_: Resolver, query: Query) => diagnose(query),
  stableSelectors: (find: Resolver, query: Query) => stableSelectors(find.one(query)),
  bestSelector: (_: Resolver, key: string, testIdAttribute?: string) =>
    bestSelector(elementByKey(key), testIdAttribute),
  highlight: (_: Resolver, query: Query, style: string) => highlight(query.steps, style),
  hideHighlight: (_: Resolver, query?: Query) => hideHighlight(query?.steps),
  probe(find: Resolver, query: Query, which: "one" | "all", probe: Probe, args: (string | undefined)[]) {
    const elements = unlessStale(() => which === "all" ? find.all(query) : [find.first(query) ?? []].flat()) ?? [];
    return Promise.all(elements.map((element): unknown => probes[probe](element, args[0], args[1])));
  },

  hasText(find: Resolver, pattern: TextPattern, query?: Query) {
    const root = rootOf(find, query);
    const text = normalizeSpace(shownText(root));
    const isIn = (shown: string) =>
      typeof pattern === "string" ? shown.includes(normalizeSpace(pattern)) : shown.search(pattern) >= 0;
    if (isIn(text)) return;
    // CSS may have changed its case.
    const loose = typeof pattern === "string"
      ? text.toLowerCase().includes(normalizeSpace(pattern).toLowerCase())
      : new RegExp(pattern, "i").test(text);
    if (loose && isIn(normalizeSpace(readers.text(root)))) return;
    throw new NotYet("the text is not shown", `Compare with what is shown: ${JSON.stringify(shorten(text, 400))}`);
  },

  aim: (find: Resolver, query: Query, options: AimOptions) =>
    aim(find.one(query), options).catch((error) => {
      // To force an action in Playwright is also not to wait for its element to show.
      throw query.isLenient && options.force && error instanceof NotYet
        ? new Refusal(error.message, error.next)
        : error;
    }),
  revealingHoverRule: (find: Resolver, query: Query) => revealingHoverRule(find.one(query)) ?? null,
  aimThroughFrame: (_: Resolver, key: string, point: Point, options: AimOptions) =>
    aimThroughFrame(elementByKey(key), point, options),
  frameProjection: (_: Resolver, key: string) => frameProjection(elementByKey(key)),
  isFrame: (find: Resolver, query: Query) => isFrame(find.one(query)),
  frameKey(find: Resolver, query: Query) {
    const element = find.one(query);
    if (!isFrame(element)) throw new Refusal(`${preview(element)} is not a frame`, "Use the selector of an <iframe>");
    return keyOf(element);
  },
  /** Without a point, the toggle is as wanted already. */
  async aimToggle(find: Resolver, query: Query, wanted: boolean, options: AimOptions) {
    const { toggle, checked, isRadio, surface } = fields.toggleOf(find.one(query));
    if (checked === wanted) return { key: keyOf(toggle) };
    if (isRadio && !wanted && (!query.isLenient || toggle.localName === "input")) {
      throw new Refusal("a click cannot uncheck a radio button", "Check another one of its group");
    }
    return { key: keyOf(toggle), point: await aim(surface, options) };
  },
  /** The state of a toggle that was clicked, or of the one rendered in its place. Null if there is neither. */
  toggleState(find: Resolver, key: string, query: Query) {
    const original = firstUnlessStale(find, { steps: [{ by: "handle", key }], strict: false });
    const toggle = original ?? (isOfThisDocument(key) ? firstUnlessStale(find, query) : undefined);
    // With several matches, the first may be a mere neighbour of one that was removed.
    const isSame = original || find.matches === 1;
    find.matches = undefined;
    return toggle && isSame ? fields.toggleOf(toggle).checked : null;
  },
  settle: (_: Resolver) => settle(),

  focus: (find: Resolver, query: Query) => void (query.isLenient ? focusLeniently : fields.focus)(find.one(query)),
  blur: (find: Resolver, query: Query) => blur(controlOf(find.one(query))),
  prepareFill: (find: Resolver, query: Query, value: string, force?: boolean) =>
    (query.isLenient ? prepareFillLeniently : fields.prepareFill)(find.one(query), value, force),
  prepareType: (find: Resolver, query: Query, hasText: boolean) =>
    query.isLenient ? focusLeniently(find.one(query), true) : fields.prepareType(find.one(query), hasText),
  preparePress(find: Resolver, query: Query) {
    if (query.isLenient) focusLeniently(find.one(query), true);
    else arm("keyboard", [fields.focus(find.one(query))]);
  },
  select: (find: Resolver, query: Query, choices: LenientChoice[], force?: boolean) =>
    query.isLenient
      ? selectLeniently(find.one(query), choices, force)
      : fields.selectOptions(find.one(query), choices as fields.OptionChoice[]),
  dispatchEvent: (find: Resolver, query: Query, type: string, init: EventInit) =>
    dispatchEvent(find.evenDetached(query).one(query), type, init),
  async drop(find: Resolver, query: Query, files: fields.Upload[], data: Record<string, string>, position?: Point) {
    const element = find.one(query);
    drop(element, await aim(element, { purpose: "hover", position }), files, data);
  },
  styles(find: Resolver, query: Query, names: string[]) {
    const style = getComputedStyle(find.one(query));
    const dashed = (name: string) => name.startsWith("--") ? name : name.replace(/[A-Z]/g, "-$&").toLowerCase();
    return Object.fromEntries(names.map((name) => [name, style.getPropertyValue(dashed(name))]));
  },
  selectText: (find: Resolver, query: Query, force?: boolean) => selectText(find.one(query), force),
  async requireState(find: Resolver, query: Query, state: "stable" | "enabled" | "disabled" | "editable") {
    const element = find.one(query);
    const tests = { enabled: readers.isEnabled, disabled: readers.isDisabled, editable: readers.isEditable };
    if (state === "stable" ? await isMoving(element) : !tests[state](element)) throw new NotYet(`it is not ${state}`);
  },
  claimSelections: (_: Resolver, reach: SelectionReach) => claimSelections(reach),
  releaseInputSelections: () => releaseInputSelections(),
  setContent: (_: Resolver, html: string) => setContent(html),
  readyState: (_: Resolver) => readyState(),
  setFiles: (find: Resolver, query: Query, uploads: fields.Upload[]) =>
    fields.setFiles(find.evenDetached(query).one(query), uploads, query.isLenient),
  markFileInput: (find: Resolver, query: Query, count: number) =>
    fields.markFileInput(find.evenDetached(query).one(query), count, query.isLenient),
  folderInput(find: Resolver, query: Query) {
    const input = controlOf(find.evenDetached(query).one(query));
    if ((input as HTMLInputElement).webkitdirectory) return keyOf(input);
    throw new Refusal(`${preview(input)} takes files, not a folder`, "Pass the files themselves");
  },

  async scrollIntoView(find: Resolver, query: Query) {
    const element = find.one(query);
    if (!query.isLenient || !boxesOf(element).length) requireVisible(element);
    if (query.isLenient && await isMoving(element)) throw new NotYet("it is still moving");
    scrollTo(element, "center");
    await nextFrame();
  },
  async scrollBy(find: Resolver, left: number, top: number, query?: Query) {
    const scroller = query ? find.one(query) : mainScroller();
    if (query && !overflows(scroller)) {
      throw new NotYet("it has nothing to scroll", "Use the selector of the element that has the scrollbar");
    }
    scroller.scrollBy({ left, top, behavior: "instant" });
    // Scroll handlers run with the next frame.
    await nextFrame();
  },
  /** The element's box once it is in view. */
  reveal(find: Resolver, query: Query) {
    const element = find.one(query);
    requireVisible(element);
    scrollTo(element, "nearest");
    return boxOf(element);
  },
  freeze: (_: Resolver, freezing: Freezing) => freeze(freezing),
  loadingFonts: (_: Resolver) => loadingFonts(),
  conceal: (find: Resolver, query: Query) => conceal(find.all(query)),
  rewind: (_: Resolver) => rewind(),
  unfreeze: (_: Resolver) => unfreeze(),
  layout(_: Resolver) {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return {
      view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
      page: { x: 0, y: 0, width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) },
    };
  },

  observe: (find: Resolver, query: Query | undefined, options: ObserveOptions, nextRef: number) =>
    observe(rootOf(find, query), options, nextRef),
  refBoxes: (find: Resolver, nextRef: number) => refBoxes(rootOf(find, undefined), nextRef),
  snapshot: (find: Resolver, query: Query | undefined, options: SnapshotOptions, nextRef: number) =>
    (options.interactive ? interactiveSnapshot : snapshot)(rootOf(find, query), options, nextRef),
  state: (_: Resolver, known: string | undefined, queries: (Query | undefined)[]) => documentState(known, queries),
  outline(find: Resolver, query: Query | undefined, options: OutlineOptions) {
    if (!query && !document.body && document.readyState === "loading") throw new NotYet("the document has no body yet");
    return outlineOf(rootOf(find, query), options);
  },
  nextFrame: async (_: Resolver) => void await nextFrame(),
  title: (_: Resolver) => document.title,
  url: (_: Resolver) => location.href,
  content: (_: Resolver) =>
    (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") +
    (document.documentElement?.outerHTML ?? ""),
  storage: (_: Resolver, area: StorageArea, call: StorageCall, key?: string, value?: string) =>
    useStorage(area, call, key, value),

  /** Hands elements to `evaluate` in the page's world, which shares the DOM with us and nothing else. */
  lend(_: Resolver, keys: string[], token: number, evenDetached?: boolean) {
    for (const node of keys.map(evenDetached ? nodeByKey : elementByKey)) offer(node, LEND_EVENT, token);
  },
  /** @returns Our key for the node that the page's world holds under `heldAs`. */
  borrow(_: Resolver, heldAs: string) {
    let key: string | undefined;
    self.addEventListener(GIVE_EVENT, (event) => key = keyOf(offered(event) as Element), { capture: true, once: true });
    self.dispatchEvent(new CustomEvent(BORROW_EVENT, { detail: heldAs }));
    if (key) return key;
    throw new Refusal("the handle is stale: the page has navigated");
  },
};

export type Operations = typeof operations;
export type OperationArgs<Name extends keyof Operations> = Operations[Name] extends
  (find: Resolver, ...args: infer Args) => unknown ? Args : never;
export type OperationResult<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]>>;
