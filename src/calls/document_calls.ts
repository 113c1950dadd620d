/** Calls about one document, which tabs and frames both have. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import * as actions from "../tab/actions.ts";
import { drag as dragBetween } from "../tab/drag.ts";
import { evaluate, waitForFunction } from "../tab/evaluation.ts";
import { isChord } from "../tab/keyboard.ts";
import { LOAD_STATES } from "../tab/navigation.ts";
import { ariaSnapshot, extract, observe } from "../tab/observation.ts";
import { ScriptFunction } from "../tab/page_function.ts";
import { matchesUrl, type UrlPattern } from "../tab/url_match.ts";
import { type Call, call, type CallContext } from "./definition.ts";
import { snapshotOptions } from "./element_calls.ts";
import { findElement, toPageArguments } from "./element_evaluation.ts";
import { narrow } from "./locators.ts";
import {
  anything,
  code,
  flag,
  matcher,
  milliseconds,
  onlyTime,
  options,
  pattern,
  point,
  selector,
  waitUntil,
} from "./parameters.ts";
import type { ScriptObject } from "./receivers.ts";
import { Handed } from "./remotes.ts";

const FRAME_MS = 16;

function within(context: CallContext, chosen: string | ScriptObject) {
  return narrow(context.remotes, context, chosen);
}

const pressOptions = options({ selector: selector.optional(), delay: milliseconds.optional() });

const press: Call = {
  ...call("action", "press", { key: z.string(), options: pressOptions }, (context, { key, options }) => {
    const { tab, progress } = context;
    if (options.selector !== undefined) {
      return actions.press(tab, progress, within(context, options.selector), key, options.delay);
    }
    return actions.sendInput(tab, progress, () => tab.keyboard.press(key, options.delay));
  }),
  // Playwright's order is press(selector, key), and models also write press(key, selector).
  rearrange([first, second, ...rest]) {
    if (
      second === undefined || (typeof second === "object" && Object.getPrototypeOf(second ?? {}) === Object.prototype)
    ) {
      return [first, second, ...rest];
    }
    const isKeyFirst = typeof first === "string" && isChord(first) && !(typeof second === "string" && isChord(second));
    return [isKeyFirst ? first : second, { ...rest[0] as object, selector: isKeyFirst ? second : first }];
  },
};

const end = z.union([selector, point], "expected a selector, a handle or { x, y }");
const drag = call("action", "drag", { from: end, to: end, options: onlyTime }, (context, { from, to }) => {
  const toEnd = (given: z.output<typeof end>) =>
    typeof given === "object" && "x" in given ? given : within(context, given);
  return dragBetween(context.tab, context.progress, toEnd(from), toEnd(to));
});

const waitForUrl = call("wait", "wait for the URL", {
  url: matcher,
  options: options({ waitUntil: waitUntil.unwrap().optional() }),
}, async (context, { url, options }) => {
  const { tab, progress, frameId } = context;
  const test = async (current: string) =>
    url instanceof ScriptFunction ? !!await url.invoke(current) : matchesUrl(url, current);
  const reached = await tab.navigation.waitForUrl(progress, frameId, test);
  if (options.waitUntil) await tab.navigation.waitForState(progress, frameId, options.waitUntil);
  return reached;
});

async function findFrame(
  context: CallContext,
  test: (frame: { id: string; name: string; url: string }) => unknown,
): Promise<Handed> {
  const { tab, progress, remotes } = context;
  return await progress.poll(async () => {
    await tab.driver.refresh(progress);
    const frames = tab.driver.frames().slice(1);
    const listed = frames.map(({ name, url }) => JSON.stringify({ name, url })).join(", ");
    progress.obstacle = {
      reason: "no frame matches",
      next: listed ? `The page has ${listed}` : "The page has no frames",
    };
    for (const frame of frames) if (await test(frame)) return remotes.handFrame(tab, frame.id);
  });
}

function isAt(url: UrlPattern | undefined, frame: { url: string }): boolean {
  return url === undefined || matchesUrl(url, frame.url);
}

const frameKeys = z.strictObject({ name: z.string().optional(), url: pattern.optional() });

async function handleByRef(context: CallContext, ref: string): Promise<Handed> {
  const element = await findElement({ ...context, target: within(context, ref) });
  return context.remotes.handElement(context.tab, element, `ref(${JSON.stringify(ref)})`);
}

export const DOCUMENT_CALLS: Record<string, Call> = {
  press,
  drag,
  dragAndDrop: drag,
  scroll: call("action", "scroll", {
    dx: z.number(),
    dy: z.number(),
    options: options({ selector: selector.optional() }),
  }, async (context, { dx, dy, options }) => {
    const { tab, progress, frameId } = context;
    if (options.selector === undefined) return tab.elements.inFrame(progress, frameId, "scrollBy", dx, dy);
    await tab.elements.retryAt(
      progress,
      within(context, options.selector),
      (at) => tab.elements.once(progress, at.frameId, "scrollBy", dx, dy, at.query),
    );
  }),

  title: call(
    "read",
    "read the title",
    {},
    ({ tab, progress, frameId }) => tab.elements.inFrame(progress, frameId, "title"),
  ),
  content: call(
    "read",
    "read the page",
    {},
    ({ tab, progress, frameId }) => tab.elements.inFrame(progress, frameId, "content"),
  ),
  observe: call(
    "read",
    "observe the page",
    { options: options({ includeAll: flag, viewportOnly: flag }) },
    ({ tab, progress, frameId }, { options }) => observe(tab, progress, frameId, options),
  ),
  ariaSnapshot: {
    ...call(
      "read",
      "take a snapshot",
      { selector: selector.nullish(), options: snapshotOptions },
      (context, { selector, options }) =>
        ariaSnapshot(context.tab, context.progress, selector ? within(context, selector) : context.frameId, options),
    ),
    rearrange: (args) =>
      args.length === 1 && Object.getPrototypeOf(args[0] ?? "") === Object.prototype ? [undefined, ...args] : args,
  },
  extract: call(
    "read",
    "extract",
    { format: z.enum(["markdown", "text"]).default("markdown"), options: onlyTime },
    ({ tab, progress, frameId }, { format }) => extract(tab, progress, frameId, format),
  ),
  evaluate: call(
    "long action",
    "evaluate",
    { fn: code, "...args": anything },
    async (context, { fn, args }) =>
      evaluate(context.tab, context.progress, {
        frameId: context.frameId,
        code: fn,
        args: await toPageArguments(context, args),
        isPlaywright: context.isPlaywright,
      }),
  ),

  id: call("read", "use id", {
    id: z.union([z.number().int(), z.string().regex(/^\d+$/)], "expected an id from observe()"),
  }, (context, { id }) => handleByRef(context, `e${id}`)),
  ref: call(
    "read",
    "use",
    { ref: z.string().regex(/^(@|aria-?ref[=/])?e\d+$/, 'expected a ref such as "e5"') },
    (context, { ref }) => handleByRef(context, ref),
  ),
  frame: call("read", "find the frame", {
    which: z.union([selector, frameKeys], "expected a selector or { name, url }"),
    options: onlyTime,
  }, async (context, { which }) => {
    const { tab, progress, remotes } = context;
    if (typeof which === "object" && !("receiver" in which)) {
      return findFrame(context, (frame) => (which.name ?? frame.name) === frame.name && isAt(which.url, frame));
    }
    const named = tab.driver.frames().find(({ name }) => name && name === which);
    return remotes.handFrame(
      tab,
      named?.id ??
        await tab.elements.retryAt(progress, within(context, which), (at) => tab.elements.enter(progress, at)),
    );
  }),

  waitForFrame: call(
    "wait",
    "wait for the frame",
    { url: matcher, options: onlyTime },
    (context, { url }) =>
      findFrame(
        context,
        (frame) =>
          url instanceof ScriptFunction
            ? url.invoke(context.remotes.handFrame(context.tab, frame.id))
            : isAt(url, frame),
      ),
  ),
  waitForText: call(
    "wait",
    "wait for the text",
    { text: pattern, options: options({ selector: selector.optional() }) },
    async (context, { text, options }) => {
      const { tab, progress, frameId } = context;
      if (text === "") throw new TabspecError("the text is empty, so any page would have it");
      if (options.selector === undefined) return tab.elements.inFrame(progress, frameId, "hasText", text);
      await tab.elements.retryAt(
        progress,
        within(context, options.selector),
        (at) => tab.elements.once(progress, at.frameId, "hasText", text, at.query),
      );
    },
  ),
  waitForUrl,
  waitForURL: waitForUrl,
  waitForNavigation: call(
    "wait",
    "wait for a navigation",
    { options: options({ waitUntil }) },
    async (context, { options }) => {
      const { tab, progress, frameId, awaited, remotes } = context;
      const exchange = await tab.navigation.waitForNext(progress, frameId, options.waitUntil, {
        key: frameId,
        awaited,
      });
      return exchange ? remotes.handResponse(exchange) : null;
    },
  ),
  waitForLoadState: call(
    "wait",
    "wait for",
    { state: z.enum(LOAD_STATES).default("load"), options: onlyTime },
    ({ tab, progress, frameId }, { state }) => tab.navigation.waitForState(progress, frameId, state),
  ),
  waitForFunction: call("wait", "wait for", {
    fn: code,
    options: z.preprocess(
      (given) => given ?? undefined,
      options({ polling: z.union([milliseconds, z.enum(["raf", "mutation"])]).optional() }),
    ),
    "...args": anything,
  }, async (context, { fn, options: { polling }, args }) => {
    const { tab, progress, frameId, dialect, isPlaywright } = context;
    const pageCall = { frameId, code: fn, args: await toPageArguments(context, args), isPlaywright };
    const value = await waitForFunction(tab, progress, pageCall, typeof polling === "string" ? FRAME_MS : polling);
    return dialect === "page" ? new Handed({ kind: "boxed", value }, value) : value;
  }),
  waitForTimeout: call("wait", "wait", { ms: milliseconds }, ({ progress }, { ms }) => progress.sleep(ms)),
};
