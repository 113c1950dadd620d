/** Calls about one element. A tab or frame takes a selector first; a handle or locator is its own target. */
import * as z from "zod";
import type { ElementState } from "../page/protocol.ts";
import type { Reader } from "../page/readers.ts";
import * as actions from "../tab/actions.ts";
import { toViewportBox } from "../tab/capture.ts";
import { drag } from "../tab/drag.ts";
import { ariaSnapshot } from "../tab/observation.ts";
import type { ElementRef } from "../tab/target.ts";
import { type Call, call, type CallContext } from "./definition.ts";
import { evaluating } from "./element_evaluation.ts";
import { readUploads } from "./files.ts";
import { narrow } from "./locators.ts";
import { button, flag, milliseconds, onlyTime, options, point, selector, several, text } from "./parameters.ts";
import type { Handed } from "./remotes.ts";
import { screenshot } from "./screenshots.ts";

export const AIMING = { force: flag, position: point.optional() };
const modifiers = z.array(z.enum(["Alt", "Control", "Meta", "Shift", "ControlOrMeta"])).optional();
const count = z.number().int().min(1).max(10).optional();
const PRESSING = { ...AIMING, modifiers, button, delay: milliseconds.optional() };
export const keyOptions = options({ delay: milliseconds.optional() });
export const snapshotOptions = options({ depth: z.number().int().positive().optional(), boxes: flag });

export const choice = z.union([
  text,
  z.strictObject({ value: z.string().optional(), label: z.string().optional(), index: z.number().optional() })
    .refine((keys) => Object.keys(keys).length > 0),
], "expected a value, a label, or { value, label, index }");

function handOut({ remotes, tab, label }: CallContext, element: ElementRef, suffix = ""): Handed {
  return remotes.handElement(tab, element, label + suffix);
}

function reading(verb: string, reader: Reader): Call {
  return call(
    "read",
    verb,
    { options: onlyTime },
    async ({ tab, progress, target }) => (await tab.elements.on(progress, target, "read", reader)).value,
  );
}

function toggling(verb: string, wanted: boolean): Call {
  return call(
    "action",
    verb,
    { options: options(AIMING) },
    ({ tab, progress, target }, { options }) => actions.setChecked(tab, progress, target, wanted, options),
  );
}

const attr = call(
  "read",
  "read an attribute of",
  { name: z.string(), options: onlyTime },
  async ({ tab, progress, target }, { name }) => (await tab.elements.on(progress, target, "read", "attr", name)).value,
);
const isVisible = call(
  "read",
  "look for",
  {},
  async ({ tab, progress, target }) => (await tab.elements.on(progress, target, "isVisible")).value,
);
const type = call(
  "action",
  "type into",
  { text, options: keyOptions },
  ({ tab, progress, target, isPlaywright }, { text, options }) =>
    actions.type(tab, progress, target, text, { delay: options.delay, atCaret: isPlaywright }),
);
const select = call(
  "action",
  "select in",
  { "...values": several(choice) },
  ({ tab, progress, target }, { values }) => actions.select(tab, progress, target, values),
);
const uploadFile = call(
  "action",
  "upload to",
  { "...paths": several(z.string()) },
  async (context, { paths }) =>
    actions.upload(context.tab, context.progress, context.target, await readUploads(context, paths)),
);
const scrollIntoView = call(
  "action",
  "scroll to",
  { options: onlyTime },
  async ({ tab, progress, target }) => void await tab.elements.on(progress, target, "scrollIntoView"),
);

const stateOptions = options({
  visible: flag,
  hidden: flag,
  state: z.enum(["attached", "detached", "visible", "hidden"]).optional(),
});

export function waiting(byDefault: (context: CallContext) => ElementState): Call {
  return call("wait", "wait for", { options: stateOptions }, async (context, { options }) => {
    const state = options.state ?? (options.hidden ? "hidden" : options.visible ? "visible" : byDefault(context));
    const { frameId, value } = await context.tab.elements.on(context.progress, context.target, "waitForState", state);
    return value === null ? null : handOut(context, { frameId, key: value });
  });
}

export const ELEMENT_CALLS: Record<string, Call> = {
  click: call(
    "action",
    "click",
    { options: options({ ...PRESSING, count, clickCount: count }) },
    ({ tab, progress, target }, { options }) =>
      actions.click(tab, progress, target, { ...options, count: options.count ?? options.clickCount }),
  ),
  dblclick: call(
    "action",
    "double-click",
    { options: options(PRESSING) },
    ({ tab, progress, target }, { options }) => actions.click(tab, progress, target, { ...options, count: 2 }),
  ),
  hover: call(
    "action",
    "hover over",
    { options: options({ ...AIMING, modifiers }) },
    ({ tab, progress, target }, { options }) => actions.hover(tab, progress, target, options),
  ),
  focus: call(
    "action",
    "focus",
    { options: onlyTime },
    ({ tab, progress, target }) => actions.setFocus(tab, progress, target, "focus"),
  ),
  blur: call(
    "action",
    "blur",
    { options: onlyTime },
    ({ tab, progress, target }) => actions.setFocus(tab, progress, target, "blur"),
  ),
  check: toggling("check", true),
  uncheck: toggling("uncheck", false),
  fill: call(
    "action",
    "fill",
    { value: text, options: onlyTime },
    ({ tab, progress, target }, { value }) => actions.fill(tab, progress, target, value),
  ),
  clear: call(
    "action",
    "clear",
    { options: onlyTime },
    ({ tab, progress, target }) => actions.fill(tab, progress, target, ""),
  ),
  type,
  pressSequentially: type,
  select,
  selectOption: select,
  uploadFile,
  setInputFiles: uploadFile,
  scrollIntoView,
  scrollIntoViewIfNeeded: scrollIntoView,

  text: reading("read the text of", "text"),
  innerText: reading("read the text of", "innerText"),
  textContent: reading("read the text of", "textContent"),
  html: reading("read the HTML of", "html"),
  innerHTML: reading("read the HTML of", "innerHTML"),
  value: reading("read the value of", "value"),
  inputValue: reading("read the value of", "value"),
  isChecked: reading("read the state of", "isChecked"),
  isEnabled: reading("read the state of", "isEnabled"),
  isDisabled: reading("read the state of", "isDisabled"),
  isEditable: reading("read the state of", "isEditable"),
  attr,
  getAttribute: attr,
  isVisible,
  isHidden: { ...isVisible, run: async (context, args) => !await isVisible.run(context, args) },
  count: call(
    "read",
    "count",
    {},
    async ({ tab, progress, target }) => (await tab.elements.on(progress, target, "count")).value,
  ),
  boundingBox: call("read", "measure", { options: onlyTime }, async ({ tab, progress, target }) => {
    const { frameId, value } = await tab.elements.on(progress, target, "read", "box");
    return value && typeof value === "object" ? toViewportBox(tab, progress, frameId, value) : null;
  }),
  // A locator's waitFor is Playwright's, which waits for a visible element.
  waitFor: waiting(({ receiverKind }) => receiverKind === "locator" ? "visible" : "attached"),
};

/** Calls that always take a selector, and look for it inside what they are called on. */
export const SCOPED_CALLS: Record<string, Call> = {
  waitForSelector: waiting(() => "attached"),
  $: call("read", "look for", {}, async (context) => {
    const { frameId, value } = await context.tab.elements.on(context.progress, context.target, "firstKey");
    return value === null ? null : handOut(context, { frameId, key: value });
  }),
  $$: call("read", "look for", {}, async (context) => {
    const { frameId, value } = await context.tab.elements.on(context.progress, context.target, "keys");
    return value.map((key, i) => handOut(context, { frameId, key }, `[${i}]`));
  }),
  $eval: evaluating("first"),
  $$eval: evaluating("all"),
};

function readingAll(reader: Reader): Call {
  return call(
    "read",
    "read the text of",
    {},
    async ({ tab, progress, target }) => (await tab.elements.on(progress, target, "readAll", reader)).value,
  );
}

/** Calls that handles and locators have, and that a tab lacks or has in another shape. */
const OWN_CALLS: Record<string, Call> = {
  evaluate: evaluating("first"),
  press: call(
    "action",
    "press a key on",
    { key: z.string(), options: keyOptions },
    ({ tab, progress, target }, { key, options }) => actions.press(tab, progress, target, key, options.delay),
  ),
  dragTo: call("action", "drag", { to: selector, options: onlyTime }, (context, { to }) => {
    const { tab, progress, target, remotes, frameId } = context;
    return drag(
      tab,
      progress,
      target,
      narrow(remotes, { ...context, target: { frameId, steps: [], strict: false } }, to),
    );
  }),
  ariaSnapshot: call(
    "read",
    "take a snapshot of",
    { options: snapshotOptions },
    ({ tab, progress, target }, { options }) => ariaSnapshot(tab, progress, target, options),
  ),
  screenshot,
};

export const HANDLE_CALLS: Record<string, Call> = {
  ...OWN_CALLS,
  contentFrame: call(
    "read",
    "enter",
    {},
    async ({ tab, progress, target, remotes }) =>
      remotes.handFrame(tab, await tab.elements.retryAt(progress, target, (at) => tab.elements.enter(progress, at))),
  ),
  dispose: call("read", "dispose of", {}, ({ remotes, objectId }) => void (remotes.handle(objectId).isDisposed = true)),
};

export const LOCATOR_CALLS: Record<string, Call> = {
  ...OWN_CALLS,
  waitHandle: waiting(() => "attached"),
  elementHandle: waiting(() => "attached"),
  evaluateAll: evaluating("all"),
  allTextContents: readingAll("textContent"),
  allInnerTexts: readingAll("innerText"),
};
