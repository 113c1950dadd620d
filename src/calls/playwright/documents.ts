/** Playwright's calls about a page or a frame as a whole. */
import * as z from "zod";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { attemptWithin } from "../../base/progress.ts";
import { sendInput } from "../../tab/actions.ts";
import { controlOf } from "../../tab/control.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { flag, matcher, options, waitUntil } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { DEVICES } from "../core/shared/devices.ts";
import * as shared from "../core/shared/documents.ts";
import { NAVIGATES, navigating, responseOf } from "../core/shared/navigation.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { resolveUrl } from "../core/urls.ts";
import { COVERAGE } from "./coverage.ts";
import { requireTouch } from "./elements.ts";
import { IN_DOCUMENT, waitForValue } from "./page_code.ts";
import { TAGS } from "./tags.ts";
import { urlTest } from "./url_glob.ts";

/** How long requests in flight get to finish when the spec's own page is closed, as they would at the spec's end. */
const LAST_REQUESTS_MS = 500;

export const ON_DOCUMENT: Calls<OnTab> = {
  ...shared.ON_DOCUMENT,
  ...IN_DOCUMENT,
  ...TAGS,
  waitForFunction: waitForValue,
  goto: onTab({
    ...NAVIGATES,
    about: "destination",
    verb: "go to",
    parameters: { url: z.string(), options: options({ waitUntil, referer: z.string().optional() }) },
    async run(scope, { url, options: { waitUntil, referer } }) {
      const { tab, progress, frameId, network } = scope;
      const to = network.destinationOf(resolveUrl(scope, url));
      return await responseOf(scope, await tab.navigation.go(progress, to, waitUntil, { frameId, referer }));
    },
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
      tab.traffic.forgetPendingOf(frameId);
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
  ...COVERAGE,
  reload: NAVIGATION.reload,
  goBack: nullWithoutHistory(NAVIGATION.goBack),
  goForward: nullWithoutHistory(NAVIGATION.goForward),
  screenshot,
  // Every tab acts as if it were in front.
  bringToFront: onTab({ effect: "sets", verb: "bring the page to the front", run() {} }),
  close: onTab({
    effect: "sets",
    verb: "close the page",
    outlivesReceiver: () => true,
    parameters: { options: options({ runBeforeUnload: flag, reason: z.string().optional() }) },
    async run({ tab, progress }, { options: { runBeforeUnload, reason } }) {
      if (tab.closed.aborted) return;
      if (runBeforeUnload) return void await controlOf(tab.driver).askToClose();
      if (!tab.opener) await attemptWithin(LAST_REQUESTS_MS, (aside) => tab.settle(aside), progress.signal);
      if (reason) tab.end(new TabspecError(`the tab was closed: ${reason}`));
      await tab[Symbol.asyncDispose]();
    },
  }),
  requestGC: onTab({
    effect: "sets",
    verb: "collect garbage",
    run: async ({ tab }) => void await controlOf(tab.driver).collectGarbage(),
  }),
  "touchscreen.tap": onTab({
    effect: "acts",
    verb: "tap",
    parameters: { x: z.number(), y: z.number() },
    run(scope, { x, y }) {
      requireTouch(scope);
      return sendInput(
        scope.tab,
        scope.progress,
        () => [{ type: "tap", x, y, modifiers: scope.tab.keyboard.modifiers }],
      );
    },
  }),
};

export const frameElement: Call<OnTab> = onTab({
  effect: "reads",
  verb: "find the element of",
  async run({ tab, progress, frameId, remotes, label }) {
    const [owner] = await tab.elements.ownersOf(progress, frameId);
    if (!owner) throw new TabspecError("the main frame has none");
    return remotes.handElement(tab, owner, `the element of ${label}`);
  },
});
