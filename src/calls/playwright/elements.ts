/** Playwright's calls about one element. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { dispatchEvent } from "../../page/dispatch.ts";
import { NO_MATCH } from "../../page/protocol.ts";
import * as actions from "../../tab/actions.ts";
import { drag } from "../../tab/drag.ts";
import { ElementArgument, evaluate } from "../../tab/evaluation.ts";
import { targetOf } from "../../tab/target.ts";
import { type Call, type Calls, onHandle, onTab } from "../core/call.ts";
import { bySelector, type Member } from "../core/dialect.ts";
import { flag, onlyTime, options, point, selector, text } from "../core/parameters.ts";
import { documentOf, inDocument } from "../core/places.ts";
import { ScriptObject } from "../core/receivers.ts";
import type { OnHandle, OnTab } from "../core/scope.ts";
import * as shared from "../core/shared/elements.ts";
import { findElement, toPageArguments } from "../core/shared/evaluation.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { MANNER, mayNotWait, oneOrMore, reshape, withoutResult } from "./adapt.ts";
import { HIGHLIGHTS } from "./highlights.ts";
import { normalize } from "./normalize.ts";
import { evaluateOnAll, evaluateOnFirst, ON_ANY_HANDLE, ON_ITSELF, waitOnElement } from "./page_code.ts";
import { SNAPSHOTS } from "./snapshots.ts";
import { drop, setInputFiles } from "./uploads.ts";

const forcing = options({ force: flag });
const steps = z.number().int().min(1).max(1000).optional();
const count = z.number().int().min(1).max(10).optional();
const TRYING = { trial: flag, scroll: z.enum(["auto", "none"]).optional() };
const aiming = options({ ...shared.AIMING, ...TRYING });
const hovering = options({ ...shared.AIMING, ...TRYING, modifiers: shared.modifiers });
const PRESSING = { ...shared.PRESSING, ...TRYING, steps };

export function requireTouch({ context }: OnTab): void {
  if (context.emulation.hasTouch) return;
  throw new TabspecError("the page does not support tap", { next: "Add test.use({ hasTouch: true })" });
}

const dragTo = mayNotWait(onTab({
  effect: "acts",
  verb: "drag",
  parameters: {
    to: selector,
    options: options({
      force: flag,
      sourcePosition: point.optional(),
      targetPosition: point.optional(),
      steps,
      ...TRYING,
    }),
  },
  run(scope, { to, options }) {
    const { tab, progress, target } = scope;
    const end = inDocument(scope, to);
    return drag(tab, progress, target, { ...end, strict: end.strict || target.strict }, options);
  },
}));

const fill = onTab({
  ...shared.ON_ELEMENT.fill,
  parameters: { value: text, options: forcing },
  run: ({ tab, progress, target }, { value, options }) => actions.fill(tab, progress, target, value, options.force),
});

const ACTIONS: Calls<OnTab> = {
  click: reshape(shared.ON_ELEMENT.click, { options: options({ ...PRESSING, count, clickCount: count }) }),
  dblclick: reshape(shared.ON_ELEMENT.dblclick, { options: options(PRESSING) }),
  hover: reshape(shared.ON_ELEMENT.hover, { options: hovering }),
  check: reshape(shared.ON_ELEMENT.check, { options: aiming }),
  uncheck: reshape(shared.ON_ELEMENT.uncheck, { options: aiming }),
  type: shared.type,
  press: shared.press,
  fill,
  setInputFiles,
  tap: onTab({
    effect: "acts",
    verb: "tap",
    parameters: { options: hovering },
    run: (scope, { options }) => (requireTouch(scope), actions.tap(scope.tab, scope.progress, scope.target, options)),
  }),
  setChecked: onTab({
    effect: "acts",
    verb: "set",
    parameters: { checked: z.boolean(), options: aiming },
    run: ({ tab, progress, target }, { checked, options }) =>
      actions.setChecked(tab, progress, target, checked, options),
  }),
  selectOption: onTab({
    effect: "acts",
    verb: "select in",
    parameters: { values: oneOrMore(z.union([z.instanceof(ScriptObject), shared.choice])), options: forcing },
    async run(scope, { values, options }) {
      const choices = (await toPageArguments(scope, values)).map((each, i) =>
        each instanceof ElementArgument ? { key: each.element.key } : values[i] as z.output<typeof shared.choice>
      );
      return await actions.select(scope.tab, scope.progress, scope.target, choices, options.force);
    },
  }),
};

const ON_ELEMENT: Calls<OnTab> = {
  ...shared.ON_ELEMENT,
  ...Object.fromEntries(
    Object.entries(ACTIONS).map(([name, action]) => [name, mayNotWait(action, name === "dblclick")]),
  ),
  isVisible: reshape(shared.ON_ELEMENT.isVisible, { options: onlyTime }),
  isHidden: reshape(shared.ON_ELEMENT.isHidden, { options: onlyTime }),
  dispatchEvent: onTab({
    effect: "acts",
    verb: "dispatch an event to",
    parameters: { type: z.string(), init: z.record(z.string(), z.unknown()).default({}), options: onlyTime },
    async run(scope, { type, init }) {
      const { tab, progress, target } = scope;
      if (z.json().safeParse(init).success) return await actions.dispatchEvent(tab, progress, target, type, init);
      // A handle's value is known only to the page's own world.
      const element = await findElement(scope);
      const args = [new ElementArgument(element), type, ...await toPageArguments(scope, [init])];
      await evaluate(tab, progress, { frameId: element.frameId, code: String(dispatchEvent), args, ...MANNER });
    },
  }),
};

const evaluateOnMatch: Call<OnTab> = {
  ...evaluateOnFirst,
  async run(scope, args) {
    const element = await shared.firstMatch(scope);
    if (!element) throw new TabspecError(NO_MATCH, { next: "To wait for it, use locator(selector).evaluate()" });
    return await evaluateOnFirst.run({ ...scope, target: { ...scope.target, ...targetOf(element) } }, args);
  },
};

const evaluateOnMatches: Call<OnTab> = {
  ...evaluateOnAll,
  async run(scope, args) {
    // Without its frame, the function still runs, on an empty list.
    const nothing = { ...documentOf(scope.frameId), steps: [{ by: "selector" as const, selector: ":not(*)" }] };
    return await evaluateOnAll.run(await shared.lacksFrame(scope) ? { ...scope, target: nothing } : scope, args);
  },
};

/** Those that look for a selector inside a page, a frame or a handle. */
const SEARCHES: Calls<OnTab> = {
  $: reshape(shared.FINDERS.$, { options: onlyTime }),
  $$: shared.FINDERS.$$,
  $eval: evaluateOnMatch,
  $$eval: evaluateOnMatches,
  waitForSelector: shared.waiting("visible"),
};

/** A selector takes its first match, unless the options or the context say `strict`. */
function optionallyStrict(calls: Calls<OnTab>): Record<string, Member<OnTab>> {
  const adapt = (base: Call<OnTab>): Call<OnTab> => {
    const given = base.parameters.options as typeof onlyTime | undefined;
    return !given ? base : {
      ...base,
      parameters: { ...base.parameters, options: options({ ...given.unwrap().shape, strict: flag }) },
      run(scope, args) {
        const { strict = scope.context.hasStrictSelectors } = args.options as { strict?: boolean };
        return base.run({ ...scope, target: { ...scope.target, strict } }, args);
      },
    };
  };
  return bySelector(Object.fromEntries(Object.entries(calls).map(([name, base]) => [name, adapt(base)])));
}

export const BY_SELECTOR: Record<string, Member<OnTab>> = optionallyStrict({
  ...ON_ELEMENT,
  ...SEARCHES,
  dragAndDrop: dragTo,
});

const ON_HANDLE_OR_LOCATOR: Calls<OnTab> = {
  ...ON_ELEMENT,
  scrollIntoViewIfNeeded: shared.scrollIntoView,
  boundingBox: shared.boundingBox,
  screenshot,
  selectText: onTab({
    effect: "acts",
    verb: "select the text of",
    parameters: { options: forcing },
    run: async ({ tab, progress, target }, { options }) =>
      void await tab.elements.on(progress, target, "selectText", options.force),
  }),
};

export const ON_HANDLE: Record<string, Member<OnHandle>> = {
  ...optionallyStrict(SEARCHES),
  ...ON_HANDLE_OR_LOCATOR,
  ...ON_ANY_HANDLE,
  dispose: shared.ON_HANDLE.dispose!,
  contentFrame: onHandle({
    effect: "reads",
    verb: "enter",
    async run(scope) {
      const { tab, progress, target } = scope;
      const isFrame = (await tab.elements.on(progress, target, "isFrame")).value;
      return isFrame ? await shared.ON_HANDLE.contentFrame!.run(scope, {}) : null;
    },
  }),
  ownerFrame: onTab({
    effect: "reads",
    verb: "find the frame of",
    run: ({ tab, frameId, remotes }) => remotes.handFrame(tab, frameId),
  }),
  waitForElementState: onTab({
    effect: "waits",
    verb: "wait for",
    parameters: {
      state: z.enum(["visible", "hidden", "stable", "enabled", "disabled", "editable"]),
      options: onlyTime,
    },
    async run({ tab: { elements }, progress, target }, { state }) {
      if (state === "visible" || state === "hidden") await elements.on(progress, target, "waitForState", state);
      else await elements.on(progress, target, "requireState", state);
    },
  }),
};

export const ON_LOCATOR: Calls<OnTab> = {
  ...ON_HANDLE_OR_LOCATOR,
  ...ON_ITSELF,
  ...shared.ON_LOCATOR,
  ...SNAPSHOTS,
  ...HIGHLIGHTS,
  blur: shared.blur,
  pressSequentially: ON_ELEMENT.type!,
  count: shared.countMatches,
  clear: mayNotWait({
    ...reshape(fill, { options: forcing }, (args) => ({ ...args, value: "" })),
    enters: undefined,
    verb: "clear",
  }),
  dragTo,
  drop,
  elementHandles: shared.FINDERS.$$,
  evaluateAll: { ...evaluateOnMatches, defaultTimeout: "none" },
  normalize,
  waitFor: withoutResult(shared.waiting("visible")),
  waitForFunction: waitOnElement,
};
