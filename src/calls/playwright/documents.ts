/** Playwright's calls about a page or a frame as a whole. */
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { type Call, call } from "../definition.ts";
import { DOCUMENT_CALLS } from "../document_calls.ts";
import { matcher, milliseconds, options, waitUntil } from "../parameters.ts";
import { TAB_CALLS } from "../tab_calls.ts";
import { pick } from "./adapt.ts";
import { withOneArgument } from "./elements.ts";
import { urlTest } from "./url_glob.ts";

export const ON_DOCUMENT: Record<string, Call> = {
  ...pick(DOCUMENT_CALLS, "title content waitForLoadState waitForTimeout"),
  evaluate: withOneArgument(DOCUMENT_CALLS.evaluate!),
  waitForFunction: withOneArgument(DOCUMENT_CALLS.waitForFunction!, {
    options: options({ polling: z.union([milliseconds, z.literal("raf")]).optional() }),
  }),
  waitForURL: call(
    "wait",
    "wait for the URL",
    { url: matcher, options: options({ waitUntil }) },
    async (context, { url, options }) => {
      const { tab: { navigation }, progress, frameId } = context;
      await navigation.waitForUrl(progress, frameId, urlTest(context, url));
      await navigation.waitForState(progress, frameId, options.waitUntil);
    },
  ),
  waitForNavigation: call(
    "wait",
    "wait for a navigation",
    { options: options({ waitUntil, url: matcher.optional() }) },
    async (context, { options }) => {
      const { tab, progress, frameId, remotes } = context;
      const test = urlTest(context, options.url ?? "");
      const wait = {
        key: crypto.randomUUID(),
        awaited: new Promise<void>(() => {}),
        matches: ({ url }: { url: string }) => test(url),
      };
      const exchange = await tab.navigation.waitForNext(progress, frameId, options.waitUntil, wait);
      return exchange ? remotes.handResponse(exchange) : null;
    },
  ),
  setContent: call(
    "long action",
    "set the content",
    { html: z.string(), options: options({ waitUntil }) },
    async ({ tab, progress, frameId }, { html, options }) => {
      await tab.elements.inFrame(progress, frameId, "setContent", html);
      if (options.waitUntil === "commit") return;
      progress.obstacle = { reason: `the page has not reached "${options.waitUntil}"` };
      await progress.poll(async () => {
        const state = await tab.elements.inFrame(progress, frameId, "readyState");
        return state === "complete" || (state === "interactive" && options.waitUntil === "domcontentloaded") ||
          undefined;
      });
      if (options.waitUntil.startsWith("networkidle")) await tab.traffic.waitUntilIdle(progress, 0);
    },
  ),
};

function nullWithoutHistory(base: Call): Call {
  return {
    ...base,
    run: (context, args) =>
      Promise.resolve(base.run(context, args)).catch((error) =>
        messageOf(error).startsWith("the history has no") ? null : Promise.reject(error)
      ),
  };
}

export const ON_PAGE: Record<string, Call> = {
  ...pick(
    TAB_CALLS,
    "goto reload setViewportSize screenshot keyboard.press keyboard.type keyboard.down keyboard.up " +
      "keyboard.insertText mouse.move mouse.down mouse.up mouse.click mouse.dblclick mouse.wheel",
  ),
  goBack: nullWithoutHistory(TAB_CALLS.goBack!),
  goForward: nullWithoutHistory(TAB_CALLS.goForward!),
  // Every tab acts as if it were in front.
  bringToFront: call("read", "bring the page to the front", {}, () => {}),
  close: call("read", "close the page", {}, async ({ tab, remotes }) => {
    if (tab === remotes.tabs[0]) remotes.settings.isClosed = true;
    else await tab.driver[Symbol.asyncDispose]();
  }),
};
