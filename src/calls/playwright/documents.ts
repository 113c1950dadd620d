/** Playwright's calls about a page or a frame as a whole. */
import * as z from "zod";
import { messageOf } from "../../base/errors.ts";
import { attemptWithin } from "../../base/progress.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { matcher, milliseconds, options, waitUntil } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { DEVICES } from "../core/shared/devices.ts";
import * as shared from "../core/shared/documents.ts";
import { evaluatingInDocument } from "../core/shared/evaluation.ts";
import { navigating, responseOf } from "../core/shared/navigation.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { MANNER, withOneArgument } from "./adapt.ts";
import { urlTest } from "./url_glob.ts";

/** How long requests in flight get to finish when the spec's own page is closed, as they would at the spec's end. */
const LAST_REQUESTS_MS = 500;

export const ON_DOCUMENT: Calls<OnTab> = {
  ...shared.ON_DOCUMENT,
  evaluate: withOneArgument(evaluatingInDocument(MANNER)),
  waitForFunction: withOneArgument(shared.waitingForFunction({ ...MANNER, isBoxed: true, endsOnThrow: true }), {
    options: options({ polling: z.union([milliseconds, z.literal("raf")]).optional() }),
  }),
  waitForURL: onTab({
    effect: "waits",
    defaultTimeout: "navigation",
    verb: "wait for the URL",
    parameters: { url: matcher, options: options({ waitUntil }) },
    async run(scope, { url, options }) {
      const { tab: { navigation }, progress, frameId } = scope;
      await navigation.waitForUrl(progress, frameId, urlTest(scope, url));
      await navigation.waitForState(progress, frameId, options.waitUntil);
    },
  }),
  waitForNavigation: onTab({
    effect: "waits",
    about: "navigation",
    defaultTimeout: "navigation",
    verb: "wait for a navigation",
    parameters: { options: options({ waitUntil, url: matcher.optional() }) },
    async run(scope, { options }) {
      const { tab, progress, frameId } = scope;
      const test = urlTest(scope, options.url ?? "");
      const wait = {
        key: crypto.randomUUID(),
        awaited: new Promise<void>(() => {}),
        matches: ({ url }: { url: string }) => test(url),
      };
      return responseOf(scope, await tab.navigation.waitForNext(progress, frameId, options.waitUntil, wait));
    },
  }),
  setContent: onTab({
    effect: "acts",
    isLong: true,
    defaultTimeout: "navigation",
    verb: "set the content",
    parameters: { html: z.string(), options: options({ waitUntil }) },
    async run({ tab, progress, frameId }, { html, options }) {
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
  }),
};

function nullWithoutHistory(base: Call<OnTab>): Call<OnTab> {
  return {
    ...base,
    run: (scope, args) =>
      Promise.resolve(base.run(scope, args)).catch((error) =>
        messageOf(error).startsWith("the history has no") ? null : Promise.reject(error)
      ),
  };
}

const NAVIGATION = navigating(responseOf);

export const ON_PAGE: Calls<OnTab> = {
  ...DEVICES,
  ...NAVIGATION,
  goBack: nullWithoutHistory(NAVIGATION.goBack),
  goForward: nullWithoutHistory(NAVIGATION.goForward),
  screenshot,
  // Every tab acts as if it were in front.
  bringToFront: onTab({ effect: "sets", verb: "bring the page to the front", run() {} }),
  close: onTab({
    effect: "sets",
    verb: "close the page",
    outlivesReceiver: () => true,
    async run({ tab, context, progress }) {
      if (tab.closed.aborted) return;
      if (tab === context.firstTab) {
        await attemptWithin(LAST_REQUESTS_MS, (aside) => tab.settle(aside), progress.signal);
      }
      await tab[Symbol.asyncDispose]();
    },
  }),
};
