/** Playwright's calls about one element. */
import * as z from "zod";
import * as actions from "../../tab/actions.ts";
import { drag } from "../../tab/drag.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { bySelector, type Member } from "../core/dialect.ts";
import { readUploads } from "../core/files.ts";
import { flag, onlyTime, options, point, selector, text } from "../core/parameters.ts";
import { inDocument } from "../core/places.ts";
import type { OnHandle, OnTab } from "../core/scope.ts";
import * as shared from "../core/shared/elements.ts";
import { evaluatingOn } from "../core/shared/evaluation.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { MANNER, reshape, withOneArgument, withoutResult } from "./adapt.ts";

export const filePayload = z.strictObject({ name: z.string(), mimeType: z.string(), buffer: z.instanceof(Uint8Array) });
const forcing = options({ force: flag });

function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess((given) => given === null ? [] : [given].flat(), z.array(item));
}

const type = shared.typing({ atCaret: true });

const dragTo = onTab({
  effect: "acts",
  verb: "drag",
  parameters: {
    to: selector,
    options: options({ force: flag, sourcePosition: point.optional(), targetPosition: point.optional() }),
  },
  run: (scope, { to, options }) => drag(scope.tab, scope.progress, scope.target, inDocument(scope, to), options),
});

const ON_ELEMENT: Calls<OnTab> = {
  ...shared.ON_ELEMENT,
  type,
  press: shared.press,
  isVisible: reshape(shared.ON_ELEMENT.isVisible, { options: onlyTime }),
  isHidden: reshape(shared.ON_ELEMENT.isHidden, { options: onlyTime }),
  fill: reshape(shared.ON_ELEMENT.fill, { value: text, options: forcing }),
  setChecked: onTab({
    effect: "acts",
    verb: "set",
    parameters: { checked: z.boolean(), options: options(shared.AIMING) },
    run: ({ tab, progress, target }, { checked, options }) =>
      actions.setChecked(tab, progress, target, checked, options),
  }),
  selectOption: onTab({
    effect: "acts",
    verb: "select in",
    parameters: { values: oneOrMore(shared.choice), options: forcing },
    run: ({ tab, progress, target }, { values, options }) =>
      actions.select(tab, progress, target, values, options.force),
  }),
  setInputFiles: onTab({
    effect: "acts",
    verb: "upload to",
    parameters: {
      files: oneOrMore(z.union([z.string(), filePayload], "expected a path or { name, mimeType, buffer }")),
      options: onlyTime,
    },
    async run(scope, { files }) {
      const uploads = [];
      for (const file of files) {
        if (typeof file === "string") uploads.push(...await readUploads(scope, [file]));
        else uploads.push({ name: file.name, type: file.mimeType, bytes: new Uint8Array(file.buffer) });
      }
      await actions.upload(scope.tab, scope.progress, scope.target, uploads);
    },
  }),
  dispatchEvent: onTab({
    effect: "acts",
    verb: "dispatch an event to",
    parameters: {
      type: z.string(),
      init: z.record(z.string(), z.json("expected plain data")).default({}),
      options: onlyTime,
    },
    run: ({ tab, progress, target }, { type, init }) => actions.dispatchEvent(tab, progress, target, type, init),
  }),
};

/** Those that look for a selector inside a page, a frame or a handle. */
const SEARCHES: Calls<OnTab> = {
  ...shared.FINDERS,
  $eval: withOneArgument(evaluatingOn("first", MANNER)),
  $$eval: withOneArgument(evaluatingOn("all", MANNER)),
  waitForSelector: shared.waiting("visible"),
};

/** On a page or frame a selector takes its first match, unless the options say `strict`. */
function optionallyStrict(base: Call<OnTab>): Call<OnTab> {
  const given = base.parameters.options as typeof onlyTime | undefined;
  if (!given) return base;
  return {
    ...base,
    parameters: { ...base.parameters, options: options({ ...given.unwrap().shape, strict: flag }) },
    run(scope, args) {
      const { strict = false } = args.options as { strict?: boolean };
      return base.run({ ...scope, target: { ...scope.target, strict } }, args);
    },
  };
}

export const BY_SELECTOR: Record<string, Member<OnTab>> = bySelector(Object.fromEntries(
  Object.entries({ ...ON_ELEMENT, ...SEARCHES, dragAndDrop: dragTo }).map((
    [name, base],
  ) => [name, optionallyStrict(base)]),
));

const ON_HANDLE_OR_LOCATOR: Calls<OnTab> = {
  ...ON_ELEMENT,
  scrollIntoViewIfNeeded: shared.scrollIntoView,
  boundingBox: shared.boundingBox,
  screenshot,
  evaluate: { ...withOneArgument(evaluatingOn("first", MANNER), { options: onlyTime }), defaultTimeout: "none" },
  selectText: onTab({
    effect: "acts",
    verb: "select the text of",
    parameters: { options: onlyTime },
    run: async ({ tab, progress, target }) => void await tab.elements.on(progress, target, "selectText"),
  }),
};

export const ON_HANDLE: Record<string, Member<OnHandle>> = {
  ...bySelector(SEARCHES),
  ...ON_HANDLE_OR_LOCATOR,
  ...shared.ON_HANDLE,
};

export const ON_LOCATOR: Calls<OnTab> = {
  ...ON_HANDLE_OR_LOCATOR,
  ...shared.ON_LOCATOR,
  blur: shared.blur,
  pressSequentially: type,
  count: shared.countMatches,
  clear: reshape(shared.clear, { options: forcing }),
  dragTo,
  elementHandles: shared.FINDERS.$$,
  evaluateAll: { ...withOneArgument(evaluatingOn("all", MANNER)), defaultTimeout: "none" },
  waitFor: withoutResult(shared.waiting("visible")),
  ariaSnapshot: {
    ...shared.snapshot,
    run: async (scope, args) => `${await shared.snapshot.run(scope, args)}`.replace(/ \[ref=e\d+\]/g, ""),
  },
};
