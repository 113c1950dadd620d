/** A script's calls about one document, which tabs and frames both have. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import * as actions from "../../tab/actions.ts";
import { drag as dragBetween } from "../../tab/drag.ts";
import { isChord } from "../../tab/keyboard.ts";
import { extract } from "../../tab/observation.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { TargetStep } from "../../tab/target.ts";
import { matchesUrl } from "../../tab/url_match.ts";
import { type Calls, onTab } from "../core/call.ts";
import {
  flag,
  matcher,
  milliseconds,
  onlyTime,
  options,
  pattern,
  point,
  selector,
  waitUntil,
} from "../core/parameters.ts";
import { within } from "../core/places.ts";
import type { Handed } from "../core/remotes.ts";
import type { OnTab } from "../core/scope.ts";
import * as shared from "../core/shared/documents.ts";
import { evaluatingInDocument, findElement } from "../core/shared/evaluation.ts";
import { responseOf } from "../core/shared/navigation.ts";
import { BORROWED } from "./borrowed.ts";
import { FRAME_FINDERS } from "./frames.ts";

const press = onTab({
  effect: "acts",
  enters: "key",
  verb: "press",
  parameters: { key: z.string(), options: options({ selector: selector.optional(), delay: milliseconds.optional() }) },
  // Playwright's order is press(selector, key), and models also write press(key, selector).
  rearrange([first, second, ...rest]) {
    const isOptions = typeof second === "object" && Object.getPrototypeOf(second ?? {}) === Object.prototype;
    if (second === undefined || isOptions) return [first, second, ...rest];
    const isKeyFirst = typeof first === "string" && isChord(first) && !(typeof second === "string" && isChord(second));
    return [isKeyFirst ? first : second, { ...rest[0] as object, selector: isKeyFirst ? second : first }];
  },
  run(scope, { key, options: { selector, delay } }) {
    const { tab, progress } = scope;
    if (selector !== undefined) return actions.press(tab, progress, within(scope, selector), key, delay);
    return actions.sendInput(tab, progress, () => tab.keyboard.press(key, delay));
  },
});

const end = z.union([selector, point], "expected a selector, a handle or { x, y }");
const drag = onTab({
  effect: "acts",
  verb: "drag",
  parameters: { from: end, to: end, options: onlyTime },
  run(scope, { from, to }) {
    const toEnd = (given: z.output<typeof end>) =>
      typeof given === "object" && "x" in given ? given : within(scope, given);
    return dragBetween(scope.tab, scope.progress, toEnd(from), toEnd(to));
  },
});

const waitForUrl = onTab({
  effect: "waits",
  verb: "wait for the URL",
  parameters: { url: matcher, options: options({ waitUntil: waitUntil.unwrap().optional() }) },
  async run({ tab, progress, frameId }, { url, options }) {
    const test = async (current: string) =>
      url instanceof ScriptFunction ? !!await url.invoke(current) : matchesUrl(url, current);
    const reached = await tab.navigation.waitForUrl(progress, frameId, test);
    if (options.waitUntil) await tab.navigation.waitForState(progress, frameId, options.waitUntil);
    return reached;
  },
});

async function waitForWholeText(scope: OnTab, text: string | RegExp, inside?: z.output<typeof selector>) {
  if (typeof text !== "string") throw new TabspecError("exact is for a string", { next: "Put ^ and $ in the RegExp" });
  const from = inside === undefined ? scope.target : within(scope, inside);
  const steps: TargetStep[] = [{ by: "text", text, exact: true }, { by: "filter", options: { visible: true } }];
  await findElement({ ...scope, target: { ...from, steps: [...from.steps, ...steps], strict: false } });
}

async function handleByRef(scope: OnTab, ref: string): Promise<Handed> {
  const element = await findElement({ ...scope, target: within(scope, ref) });
  return scope.remotes.handElement(scope.tab, element, `ref(${JSON.stringify(ref)})`);
}

export const ON_DOCUMENT: Calls<OnTab> = {
  ...shared.ON_DOCUMENT,
  ...BORROWED.document,
  ...FRAME_FINDERS,
  press,
  drag,
  dragAndDrop: drag,
  scroll: onTab({
    effect: "acts",
    verb: "scroll",
    parameters: { dx: z.number(), dy: z.number(), options: options({ selector: selector.optional() }) },
    async run(scope, { dx, dy, options }) {
      const { tab: { elements }, progress, frameId } = scope;
      if (options.selector === undefined) return elements.inFrame(progress, frameId, "scrollBy", dx, dy);
      const target = within(scope, options.selector);
      await elements.retryAt(
        progress,
        target,
        (at) => elements.once(progress, at.frameId, "scrollBy", dx, dy, at.query),
      );
    },
  }),
  evaluate: evaluatingInDocument(),

  extract: onTab({
    effect: "reads",
    verb: "extract",
    parameters: { format: z.enum(["markdown", "text"]).default("markdown"), options: onlyTime },
    run: ({ tab, progress, frameId }, { format }) => extract(tab, progress, frameId, format),
  }),
  id: onTab({
    effect: "reads",
    verb: "use id",
    parameters: { id: z.union([z.number().int(), z.string().regex(/^\d+$/)], "expected an id from observe()") },
    run: (scope, { id }) => handleByRef(scope, `e${id}`),
  }),
  ref: onTab({
    effect: "reads",
    verb: "use",
    parameters: { ref: z.string().regex(/^(@|aria-?ref[=/])?e\d+$/, 'expected a ref such as "e5"') },
    run: (scope, { ref }) => handleByRef(scope, ref),
  }),

  waitForText: onTab({
    effect: "waits",
    verb: "wait for the text",
    parameters: { text: pattern, options: options({ selector: selector.optional(), exact: flag }) },
    async run(scope, { text, options }) {
      const { tab: { elements }, progress, frameId } = scope;
      if (text === "") throw new TabspecError("the text is empty, so any page would have it");
      if (options.exact) return waitForWholeText(scope, text, options.selector);
      if (options.selector === undefined) return elements.inFrame(progress, frameId, "hasText", text);
      const target = within(scope, options.selector);
      await elements.retryAt(progress, target, (at) => elements.once(progress, at.frameId, "hasText", text, at.query));
    },
  }),
  waitForUrl,
  waitForURL: waitForUrl,
  waitForNavigation: onTab({
    effect: "waits",
    about: "navigation",
    verb: "wait for a navigation",
    parameters: { options: options({ waitUntil }) },
    async run(scope, { options }) {
      const { tab, progress, frameId, awaited } = scope;
      return responseOf(
        scope,
        await tab.navigation.waitForNext(progress, frameId, options.waitUntil, { key: frameId, awaited }),
      );
    },
  }),
  waitForFunction: shared.waitingForFunction({ isBoxed: true }),
};
