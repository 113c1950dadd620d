/** Calls about one element. A tab or frame takes a selector first; a handle or locator is its own target. */
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import type { ElementState } from "../../../page/protocol.ts";
import type { Reader } from "../../../page/readers.ts";
import * as actions from "../../../tab/actions.ts";
import { toViewportBox } from "../../../tab/capture.ts";
import { ariaSnapshot } from "../../../tab/observation.ts";
import { locateIfThere } from "../../../tab/freezing.ts";
import { type ElementRef, legsOf } from "../../../tab/target.ts";
import { type Call, type Calls, onHandle, onTab } from "../call.ts";
import { button, flag, keyOptions, milliseconds, onlyTime, options, point, text } from "../parameters.ts";
import type { Handed } from "../remotes.ts";
import type { OnHandle, OnTab } from "../scope.ts";

export const AIMING = { force: flag, position: point.optional() };
export const modifiers = z.array(z.enum(["Alt", "Control", "Meta", "Shift", "ControlOrMeta"])).optional();
const count = z.number().int().min(1).max(10).optional();
export const PRESSING = { ...AIMING, modifiers, button, delay: milliseconds.optional() };
export const snapshotOptions = options({ depth: z.number().int().positive().optional(), boxes: flag });

export const choice = z.union([
  text,
  z.strictObject({ value: z.string().optional(), label: z.string().optional(), index: z.number().optional() })
    .refine((keys) => Object.keys(keys).length > 0),
], "expected a value, a label, or { value, label, index }");

function handOut({ remotes, tab, label }: OnTab, element: ElementRef, suffix = ""): Handed {
  return remotes.handElement(tab, element, label + suffix);
}

export function reading(verb: string, reader: Reader): Call<OnTab> {
  return onTab({
    effect: "reads",
    verb,
    parameters: { options: onlyTime },
    run: async ({ tab, progress, target }) => (await tab.elements.on(progress, target, "read", reader)).value,
  });
}

function readingAll(reader: Reader): Call<OnTab> {
  return onTab({
    effect: "reads",
    verb: "read the text of",
    run: async (scope) =>
      await lacksFrame(scope)
        ? []
        : (await scope.tab.elements.on(scope.progress, scope.target, "readAll", reader)).value,
  });
}

/** To Playwright, what is in a frame that is not there is not there either, and no reason to wait. */
export async function lacksFrame({ tab, progress, target }: OnTab): Promise<boolean> {
  if (!target.isLenient || legsOf(target).length === 1) return false;
  return !await tab.elements.retry(progress, () => locateIfThere(tab, progress, target));
}

/** Without waiting for one. */
export async function firstMatch(scope: OnTab): Promise<ElementRef | undefined> {
  if (await lacksFrame(scope)) return undefined;
  const { frameId, value } = await scope.tab.elements.on(scope.progress, scope.target, "firstKey");
  return value === null ? undefined : { frameId, key: value };
}

function looking(forVisible: boolean): Call<OnTab> {
  return onTab({
    effect: "reads",
    verb: "look for",
    run: async (scope) =>
      (!await lacksFrame(scope) && (await scope.tab.elements.on(scope.progress, scope.target, "isVisible")).value) ===
        forVisible,
  });
}

function toggling(verb: string, wanted: boolean): Call<OnTab> {
  return onTab({
    effect: "acts",
    verb,
    parameters: { options: options(AIMING) },
    run: ({ tab, progress, target }, { options }) => actions.setChecked(tab, progress, target, wanted, options),
  });
}

function focusing(verb: "focus" | "blur"): Call<OnTab> {
  return onTab({
    effect: "acts",
    verb,
    parameters: { options: onlyTime },
    run: ({ tab, progress, target }) => actions.setFocus(tab, progress, target, verb),
  });
}

export const type: Call<OnTab> = onTab({
  effect: "acts",
  enters: "text",
  verb: "type into",
  parameters: { text, options: keyOptions },
  run: ({ tab, progress, target }, { text, options }) => actions.type(tab, progress, target, text, options),
});

const stateOptions = options({
  visible: flag,
  hidden: flag,
  state: z.enum(["attached", "detached", "visible", "hidden"]).optional(),
});

export function waiting(byDefault: ElementState): Call<OnTab> {
  return onTab({
    effect: "waits",
    verb: "wait for",
    parameters: { options: stateOptions },
    async run(scope, { options }) {
      const state = options.state ?? (options.hidden ? "hidden" : options.visible ? "visible" : byDefault);
      const { tab: { elements, overlays }, progress } = scope;
      if ((state === "hidden" || state === "detached") && await lacksFrame(scope)) return null;
      const { frameId, value } = await elements.retryAt(progress, scope.target, async ({ frameId, query }) => {
        if (overlays.all.length) await overlays.clear(progress);
        return { frameId, value: await elements.once(progress, frameId, "waitForState", query, state) };
      });
      return value === null ? null : handOut(scope, { frameId, key: value });
    },
  });
}

/** Those that every dialect has on tabs, frames, locators and handles. */
export const ON_ELEMENT = {
  click: onTab({
    effect: "acts",
    verb: "click",
    parameters: { options: options({ ...PRESSING, count, clickCount: count }) },
    run: ({ tab, progress, target }, { options }) =>
      actions.click(tab, progress, target, { ...options, count: options.count ?? options.clickCount }),
  }),
  dblclick: onTab({
    effect: "acts",
    verb: "double-click",
    parameters: { options: options(PRESSING) },
    run: ({ tab, progress, target }, { options }) => actions.click(tab, progress, target, { ...options, count: 2 }),
  }),
  hover: onTab({
    effect: "acts",
    verb: "hover over",
    parameters: { options: options({ ...AIMING, modifiers }) },
    run: ({ tab, progress, target }, { options }) => actions.hover(tab, progress, target, options),
  }),
  focus: focusing("focus"),
  check: toggling("check", true),
  uncheck: toggling("uncheck", false),
  fill: onTab({
    effect: "acts",
    enters: "value",
    verb: "fill",
    parameters: { value: text, options: onlyTime },
    run: ({ tab, progress, target }, { value }) => actions.fill(tab, progress, target, value),
  }),
  innerText: reading("read the text of", "innerText"),
  textContent: reading("read the text of", "textContent"),
  innerHTML: reading("read the HTML of", "innerHTML"),
  inputValue: { ...reading("read the value of", "value"), about: "fieldValue" },
  isChecked: reading("read the state of", "isChecked"),
  isEnabled: reading("read the state of", "isEnabled"),
  isDisabled: reading("read the state of", "isDisabled"),
  isEditable: reading("read the state of", "isEditable"),
  isVisible: looking(true),
  isHidden: looking(false),
  getAttribute: onTab({
    effect: "reads",
    about: "pageData",
    verb: "read an attribute of",
    parameters: { name: z.string(), options: onlyTime },
    run: async ({ tab, progress, target }, { name }) =>
      (await tab.elements.on(progress, target, "read", "attr", name)).value,
  }),
} satisfies Calls<OnTab>;

export const blur: Call<OnTab> = focusing("blur");

export const clear: Call<OnTab> = onTab({
  effect: "acts",
  verb: "clear",
  parameters: { options: onlyTime },
  run: ({ tab, progress, target }) => actions.fill(tab, progress, target, ""),
});

export const press: Call<OnTab> = onTab({
  effect: "acts",
  enters: "key",
  verb: "press a key on",
  parameters: { key: z.string(), options: keyOptions },
  run: ({ tab, progress, target }, { key, options }) => actions.press(tab, progress, target, key, options.delay),
});

export const scrollIntoView: Call<OnTab> = onTab({
  effect: "acts",
  verb: "scroll to",
  parameters: { options: onlyTime },
  run: async ({ tab, progress, target }) => void await tab.elements.on(progress, target, "scrollIntoView"),
});

export const countMatches: Call<OnTab> = onTab({
  effect: "reads",
  verb: "count",
  run: async (scope) =>
    await lacksFrame(scope) ? 0 : (await scope.tab.elements.on(scope.progress, scope.target, "count")).value,
});

export const boundingBox: Call<OnTab> = onTab({
  effect: "reads",
  about: "box",
  verb: "measure",
  parameters: { options: onlyTime },
  async run({ tab, progress, target }) {
    const { frameId, value } = await tab.elements.on(progress, target, "read", "box");
    return value && typeof value === "object" ? toViewportBox(tab, progress, frameId, value) : null;
  },
});

export const snapshot: Call<OnTab> = onTab({
  effect: "reads",
  about: "snapshot",
  verb: "take a snapshot of",
  parameters: { options: snapshotOptions },
  run: ({ tab, progress, target }, { options }) => ariaSnapshot(tab, progress, target, options),
});

/** They give handles for what matches now. */
export const FINDERS = {
  $: onTab({
    effect: "reads",
    verb: "look for",
    async run(scope) {
      const element = await firstMatch(scope);
      return element ? handOut(scope, element) : null;
    },
  }),
  $$: onTab({
    effect: "reads",
    verb: "look for",
    async run(scope) {
      if (await lacksFrame(scope)) return [];
      const { frameId, value } = await scope.tab.elements.on(scope.progress, scope.target, "keys");
      return value.map((key, i) => handOut(scope, { frameId, key }, `[${i}]`));
    },
  }),
} satisfies Calls<OnTab>;

export const ON_HANDLE: Calls<OnHandle> = {
  contentFrame: onTab({
    effect: "reads",
    verb: "enter",
    run: async ({ tab, progress, target, remotes }) =>
      remotes.handFrame(tab, await tab.elements.retryAt(progress, target, (at) => tab.elements.enter(progress, at))),
  }),
  dispose: onHandle({
    effect: "reads",
    verb: "dispose of",
    outlivesReceiver: () => true,
    // A call that was made just before may not have looked at its arguments yet.
    run: ({ handle }) => setImmediate().then(() => handle[Symbol.dispose]()),
  }),
};

export const ON_LOCATOR: Calls<OnTab> = {
  elementHandle: waiting("attached"),
  allTextContents: readingAll("textContent"),
  allInnerTexts: readingAll("innerText"),
};
