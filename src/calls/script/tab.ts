/** A script's calls about a tab as a whole. */
import { TabspecError } from "../../base/errors.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { onlyTime } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { DEVICES } from "../core/shared/devices.ts";
import { waitingForFunction } from "../core/shared/documents.ts";
import { navigating, responseOf } from "../core/shared/navigation.ts";
import { handlerOrAnswer, routing } from "../core/shared/routes.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { displayedScreenshot } from "./screenshot.ts";

function withShortNames(calls: ReturnType<typeof navigating>): Record<string, Call<OnTab>> {
  return { ...calls, back: calls.goBack, forward: calls.goForward };
}

const ON_BOTH: Calls<OnTab> = {
  ...DEVICES,
  ...routing(handlerOrAnswer),
  setViewport: DEVICES.setViewportSize,
  "keyboard.sendCharacter": DEVICES["keyboard.insertText"],
  waitForNetworkIdle: onTab({
    effect: "waits",
    verb: "wait for the network",
    parameters: { options: onlyTime },
    run: ({ tab, progress, frameId }) => tab.navigation.waitForState(progress, frameId, "networkidle0"),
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
