/** Names and shapes that the tab and the page code agree on. Nothing here touches the DOM. */

/** Globals under which the built page programs are installed. */
export const AGENT_GLOBAL = "__tabspecAgent";
export const EVALUATE_GLOBAL = "__tabspecEvaluate";
export const STATE_GLOBAL = "__tabspecState";
export const EXTRACT_GLOBAL = "__tabspecExtract";

/** The DOM event by which our world hands an element to the page's world. */
export const LEND_EVENT = "tabspec:lend";
/** Those by which our world asks for a node that the page's world holds, and is given it. */
export const BORROW_EVENT = "tabspec:borrow";
export const GIVE_EVENT = "tabspec:give";

/** The function by which a page reaches the driver, once a script has exposed one of its own. */
export const CALL_BINDING = "__tabspecCall";

/** While input is guarded, our world has a {@link Guard} under this name. */
/** The `tangentialPressure` of the move that brings the pointer back after a reset. */
export const RETURN_MARK = 2 ** -20;
export const GUARD_GLOBAL = "__tabspecGuard";

/** Says whether an event of ours, on its way along `path`, must be kept from the page. */
export type Guard = (type: string, path: EventTarget[]) => boolean;

export const GUARDED_EVENTS = {
  pointer: ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"],
  keyboard: ["keydown", "keypress", "beforeinput", "keyup"],
};

export const NO_MATCH = "no element matches";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export type TextPattern = string | RegExp;

export interface RoleOptions {
  name?: TextPattern;
  description?: TextPattern;
  exact?: boolean;
  checked?: boolean;
  disabled?: boolean;
  expanded?: boolean;
  includeHidden?: boolean;
  level?: number;
  pressed?: boolean;
  selected?: boolean;
}

export interface FilterOptions {
  hasText?: TextPattern;
  hasNotText?: TextPattern;
  has?: QueryStep[];
  hasNot?: QueryStep[];
  visible?: boolean;
}

export type QueryStep =
  /** A plain one is Playwright's, without the forms that we add. */
  | { by: "selector"; selector: string; isPlain?: boolean; engines?: Record<string, string> }
  | { by: "testId"; text: TextPattern; attribute?: string }
  | { by: "handle"; key: string }
  | { by: "role"; role: string; options: RoleOptions }
  | { by: "text" | "label" | "placeholder" | "altText" | "title"; text: TextPattern; exact?: boolean }
  | { by: "filter"; options: FilterOptions }
  | { by: "and" | "or" | "chain"; other: QueryStep[] }
  | { by: "nth"; index: number };

/** What stands between two `>>` of a selector: an engine's name, and what that is given. */
export interface SelectorPart {
  name: string;
  source: string;
}

/** A way to elements within one document. */
export interface Query {
  steps: QueryStep[];
  /** Several matches are an error, rather than a reason to take the first. */
  strict: boolean;
  /** Actions are tried as Playwright tries them, without our checks that they can have an effect. */
  isLenient?: boolean;
}

export const CLOCK_GLOBAL = "__tabspecClock";

export interface ClockState {
  time: number;
  /** The real time at which it was `time`. Absent while it is paused. */
  flowsSince?: number;
  /** What `Date` says, whatever the timers do. */
  fixed?: number;
}

export interface Outline {
  role: string;
  name: string;
  /** As in `checked`, `pressed=mixed` and `level=2`. */
  states: string[];
  properties: Record<string, string | undefined>;
  children: (Outline | string)[];
  ref?: string;
  hasPointer?: boolean;
  box?: Box;
  /** The key of a frame's element, whose own outline belongs in `children`. */
  frame?: string;
}

export type ElementState = "attached" | "detached" | "visible" | "hidden";

export interface EvaluationOptions {
  token: number;
  elementCount: number;
  onlyTruthy: boolean;
  isExact?: boolean;
  /** The result stays in the page, under this key. Only a wait also gives its value. */
  holdAs?: string;
}

/** What `evaluate` answers. `value` is in the stored form of the value codec. */
export type Evaluation =
  | { kind: "value"; value: unknown; held?: { preview: string; isNode: boolean } }
  | { kind: "stale" }
  | { kind: "falsy" }
  | { kind: "threw"; name: string; message: string }
  | { kind: "uncarriable"; message: string }
  | { kind: "notLent" };

/** Under `--affected`, the global by which a document's first script reaches the driver. That script removes it. */
export const SOURCE_BINDING = "__tabspecSourceRead";

/** An event by which the page's world asks the guard about input. Cancelling it says that the input is to be stopped. */
export const GUARD_QUESTION = "tabspec:guard";
