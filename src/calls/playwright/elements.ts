/** Playwright's calls about one element. */
import * as z from "zod";
import * as actions from "../../tab/actions.ts";
import { drag } from "../../tab/drag.ts";
import { type Call, call, type CallContext } from "../definition.ts";
import { AIMING, choice, ELEMENT_CALLS, HANDLE_CALLS, LOCATOR_CALLS, SCOPED_CALLS, waiting } from "../element_calls.ts";
import { readUploads } from "../files.ts";
import { narrow } from "../locators.ts";
import { code, flag, onlyTime, options, point, selector, text } from "../parameters.ts";
import { pick, reshape, withoutResult } from "./adapt.ts";

export const filePayload = z.strictObject({ name: z.string(), mimeType: z.string(), buffer: z.instanceof(Uint8Array) });
const forcing = options({ force: flag });
const dragOptions = options({ force: flag, sourcePosition: point.optional(), targetPosition: point.optional() });

function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess((given) => given === null ? [] : [given].flat(), z.array(item));
}

/** Playwright passes one argument, and nothing after it but options. */
export function withOneArgument(base: Call, rest: Call["parameters"] = {}): Call {
  return reshape(base, { fn: code, arg: z.unknown().optional(), ...rest }, (args) => ({ ...args, args: [args.arg] }));
}

function inDocument(context: CallContext, chosen: z.output<typeof selector>) {
  return narrow(
    context.remotes,
    { ...context, target: { frameId: context.frameId, steps: [], strict: false } },
    chosen,
  );
}

const dragTo = call(
  "action",
  "drag",
  { to: selector, options: dragOptions },
  (context, { to, options }) => drag(context.tab, context.progress, context.target, inDocument(context, to), options),
);

const ACTIONS_AND_READERS: Record<string, Call> = {
  ...pick(
    ELEMENT_CALLS,
    "click dblclick hover focus check uncheck type innerText textContent innerHTML inputValue " +
      "isChecked isEnabled isDisabled isEditable getAttribute",
  ),
  press: LOCATOR_CALLS.press!,
  isVisible: reshape(ELEMENT_CALLS.isVisible!, { options: onlyTime }),
  isHidden: reshape(ELEMENT_CALLS.isHidden!, { options: onlyTime }),
  fill: reshape(ELEMENT_CALLS.fill!, { value: text, options: forcing }),
  setChecked: call(
    "action",
    "set",
    { checked: z.boolean(), options: options(AIMING) },
    ({ tab, progress, target }, { checked, options }) => actions.setChecked(tab, progress, target, checked, options),
  ),
  selectOption: call(
    "action",
    "select in",
    { values: oneOrMore(choice), options: forcing },
    ({ tab, progress, target }, { values, options }) => actions.select(tab, progress, target, values, options.force),
  ),
  setInputFiles: call("action", "upload to", {
    files: oneOrMore(z.union([z.string(), filePayload], "expected a path or { name, mimeType, buffer }")),
    options: onlyTime,
  }, async (context, { files }) => {
    const uploads = [];
    for (const file of files) {
      if (typeof file === "string") uploads.push(...await readUploads(context, [file]));
      else uploads.push({ name: file.name, type: file.mimeType, bytes: new Uint8Array(file.buffer) });
    }
    await actions.upload(context.tab, context.progress, context.target, uploads);
  }),
  dispatchEvent: call("action", "dispatch an event to", {
    type: z.string(),
    init: z.record(z.string(), z.json("expected plain data")).default({}),
    options: onlyTime,
  }, ({ tab, progress, target }, { type, init }) => actions.dispatchEvent(tab, progress, target, type, init)),
};

/** Those that look for a selector inside a page, a frame or a handle. */
export const SEARCHES: Record<string, Call> = {
  ...pick(SCOPED_CALLS, "$ $$"),
  $eval: withOneArgument(SCOPED_CALLS.$eval!),
  $$eval: withOneArgument(SCOPED_CALLS.$$eval!),
  waitForSelector: waiting(() => "visible"),
};

/** On a page or frame a selector takes its first match, unless the options say `strict`. */
function optionallyStrict(base: Call): Call {
  const given = base.parameters.options as typeof onlyTime | undefined;
  if (!given) return base;
  return {
    ...base,
    parameters: { ...base.parameters, options: options({ ...given.unwrap().shape, strict: flag }) },
    run(context, args) {
      const { strict = false } = args.options as { strict?: boolean };
      return base.run({ ...context, target: { ...context.target, strict } }, args);
    },
  };
}

export const BY_SELECTOR: Record<string, Call> = Object.fromEntries(
  Object.entries({ ...ACTIONS_AND_READERS, ...SEARCHES, dragAndDrop: dragTo }).map((
    [name, base],
  ) => [name, optionallyStrict(base)]),
);

const OWN: Record<string, Call> = {
  ...ACTIONS_AND_READERS,
  ...pick(ELEMENT_CALLS, "scrollIntoViewIfNeeded boundingBox"),
  screenshot: LOCATOR_CALLS.screenshot!,
  evaluate: withOneArgument(LOCATOR_CALLS.evaluate!, { options: onlyTime }),
  selectText: call(
    "action",
    "select the text of",
    { options: onlyTime },
    async ({ tab, progress, target }) => void await tab.elements.on(progress, target, "selectText"),
  ),
};

export const ON_HANDLE: Record<string, Call> = { ...OWN, ...pick(HANDLE_CALLS, "contentFrame dispose") };

const snapshot = LOCATOR_CALLS.ariaSnapshot!;

export const ON_LOCATOR: Record<string, Call> = {
  ...OWN,
  ...pick(ELEMENT_CALLS, "blur pressSequentially count"),
  ...pick(LOCATOR_CALLS, "elementHandle allTextContents allInnerTexts"),
  clear: reshape(ELEMENT_CALLS.clear!, { options: forcing }),
  dragTo,
  elementHandles: SCOPED_CALLS.$$!,
  evaluateAll: withOneArgument(LOCATOR_CALLS.evaluateAll!),
  waitFor: withoutResult(ELEMENT_CALLS.waitFor!),
  ariaSnapshot: {
    ...snapshot,
    run: async (context, args) => `${await snapshot.run(context, args)}`.replace(/ \[ref=e\d+\]/g, ""),
  },
};
