/** A script's calls about a tab as a whole. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { evaluate } from "../../tab/evaluation.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { milliseconds, options } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { DEVICES } from "../core/shared/devices.ts";
import { waitingForFunction } from "../core/shared/documents.ts";
import { navigating, responseOf } from "../core/shared/navigation.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { BORROWED } from "./borrowed.ts";
import { EMULATION_CALLS } from "./emulation.ts";
import { INIT_SCRIPT_CALLS } from "./init_scripts.ts";
import { INPUT_CALLS } from "./input.ts";
import { ROUTE_CALLS } from "./routes.ts";
import { displayedScreenshot } from "./screenshot.ts";
import { TIMEOUT_CALLS } from "./timeouts.ts";

/** Routers hear of a change that they did not make by `popstate`. */
const PUSH_STATE = `(url) => {
  history.pushState(history.state, "", url);
  dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
  return location.href;
}`;

function withShortNames(calls: ReturnType<typeof navigating>): Record<string, Call<OnTab>> {
  return { ...calls, back: calls.goBack, forward: calls.goForward };
}

const ON_BOTH: Calls<OnTab> = {
  ...DEVICES,
  ...BORROWED.tab,
  ...EMULATION_CALLS,
  ...INIT_SCRIPT_CALLS,
  ...INPUT_CALLS,
  ...ROUTE_CALLS,
  ...TIMEOUT_CALLS,
  pushState: onTab({
    effect: "acts",
    verb: "push the state",
    parameters: { url: z.string() },
    async run({ tab, progress, frameId }, { url }) {
      const reached = await evaluate(tab, progress, { frameId, code: PUSH_STATE, args: [url] });
      await tab.driver.refresh(progress);
      return reached;
    },
  }),
  setViewport: DEVICES.setViewportSize,
  "keyboard.sendCharacter": DEVICES["keyboard.insertText"],
  waitForNetworkIdle: onTab({
    effect: "waits",
    verb: "wait for the network",
    parameters: {
      options: options({ idleTime: milliseconds.optional(), concurrency: z.number().int().nonnegative().optional() }),
    },
    run({ tab, progress, frameId }, { options: { idleTime, concurrency } }) {
      if ((idleTime ?? concurrency) === undefined) {
        return tab.navigation.waitForState(progress, frameId, "networkidle0");
      }
      progress.obstacle = { reason: "requests are still being made" };
      return tab.traffic.waitUntilIdle(progress, concurrency ?? 0, idleTime);
    },
  }),
  readyInfo: onTab({
    effect: "reads",
    about: "tabState",
    verb: "read the tab's state",
    async run({ tab, progress, frameId }) {
      const title = await tab.elements.inFrame(progress, frameId, "title");
      return { url: tab.mainFrame.url, title, viewport: tab.driver.viewport(), targetId: tab.driver.targetId };
    },
  }),
  close: onTab({
    effect: "sets",
    verb: "close the tab",
    outlivesReceiver: () => true,
    run({ tab, context }) {
      if (tab !== context.firstTab) return tab[Symbol.asyncDispose]();
      throw new TabspecError("it is the spec's own, which closes when the spec ends", { next: "Leave this call out" });
    },
  }),
};

export const ON_TAB: Calls<OnTab> = {
  ...ON_BOTH,
  ...withShortNames(navigating(() => undefined)),
  screenshot: displayedScreenshot,
  waitForFunction: waitingForFunction({ isBoxed: false }),
};

/** The same tab, with puppeteer's results. */
export const ON_PAGE: Calls<OnTab> = { ...ON_BOTH, ...withShortNames(navigating(responseOf)), screenshot };
