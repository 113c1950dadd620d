/** The calls of a context, and those of `browser` that open one. */
import * as z from "zod";
import { controlOf } from "../../tab/control.ts";
import { type Calls, onContext, onSpec } from "../core/call.ts";
import { options } from "../core/parameters.ts";
import { handOwn } from "../core/remotes.ts";
import type { CallScope, OnContext } from "../core/scope.ts";
import { concealState } from "./conceal.ts";
import { cookieCalls } from "./cookie_calls.ts";
import { dispose } from "./disposables.ts";
import { waitInContext } from "./events.ts";
import { newCDPSession, ON_SESSIONS } from "./protocol_sessions.ts";
import { recordHar } from "./har_files.ts";
import { applyState, browserState, loadState, savingState, setStorageState } from "./storage_state.ts";
import { emulate, ON_PAGE_OR_CONTEXT } from "./surroundings.ts";
import { setTimeouts } from "./timeouts.ts";
import {
  admitProxy,
  applyingUse,
  credentials,
  EMULATED,
  geolocation,
  headersOf,
  type UseOptions,
  useOptions,
} from "./use_options.ts";

const BLOCK_SERVICE_WORKERS = `if (navigator.serviceWorker) navigator.serviceWorker.register = async () => {
  console.warn('Service Worker registration blocked by serviceWorkers: "block"');
}`;

async function applyUse(scope: OnContext, use: UseOptions): Promise<void> {
  const { context, progress, network, recorder, browser } = scope;
  const { baseURL, viewport, deviceScaleFactor, storageState, permissions } = use;
  if (baseURL) context.baseUrl = network.destinationOf(new URL(baseURL)).href;
  context.testIdAttribute = use.testIdAttribute;
  context.hasStrictSelectors = !!use.strictSelectors;
  context.locatesOnlyVisible = !!use.locateOnlyVisible;
  context.extraHeaders = headersOf(use);
  setTimeouts(context, { action: use.actionTimeout, navigation: use.navigationTimeout });
  if (viewport || deviceScaleFactor) {
    const { driver } = context.firstTab;
    context.viewport = { ...driver.viewport(), ...viewport, ...deviceScaleFactor && { deviceScaleFactor } };
    await driver.setViewport(progress, context.viewport);
    if (context === browser.own) recorder.record.viewport = driver.viewport();
  }
  await emulate(scope, Object.fromEntries(Object.entries(use).filter(([name]) => name in EMULATED)));
  if (permissions?.length) await controlOf(context.driver).grantPermissions(permissions);
  if (use.serviceWorkers === "block") await context.driver.addInitScript(progress, BLOCK_SERVICE_WORKERS);
  if (use.recordHar) recordHar(scope, use.recordHar);
  if (storageState) await applyState(scope, await loadState(scope, storageState));
}

export const ON_BROWSER: Calls<CallScope> = {
  ...ON_SESSIONS,
  "internal.dispose": dispose,
  "internal.newContext": onSpec({
    effect: "sets",
    name: "browser.newContext",
    isInternal: true,
    isLong: true,
    verb: "open a context",
    conceal: concealState,
    parameters: { given: useOptions },
    async run(scope, { given }) {
      const { browser, progress } = scope;
      controlOf(browser.own.driver);
      if (given.proxy) admitProxy(scope);
      // The record does not say whose cookies each request had, so a live server could not be asked again.
      scope.recorder.record.unrepeatable ??= "it opens another context";
      const context = await scope.openContext(progress, given.proxy);
      await applyUse({ ...scope, context }, given);
      return handOwn("context", { id: browser.contexts.indexOf(context) });
    },
  }),
};

export const ON_CONTEXT: Calls<OnContext> = {
  ...ON_PAGE_OR_CONTEXT,
  "internal.use": applyingUse(applyUse),
  ...cookieCalls(({ context }) => context.driver),
  storageState: savingState(browserState),
  setStorageState,
  newCDPSession,
  waitForEvent: waitInContext,
  newPage: onContext({
    effect: "sets",
    isLong: true,
    verb: "open a page",
    run: async ({ context, progress, remotes }) => remotes.handTab(await context.newTab(progress), "page"),
  }),
  /** Its pages have been closed by then, each in a step of its own. */
  "internal.close": onContext({
    effect: "sets",
    isInternal: true,
    isStep: false,
    isLong: true,
    outlivesReceiver: () => true,
    run: ({ context, network }) => network.archives.save(context).finally(() => context[Symbol.asyncDispose]()),
  }),
  setOffline: onContext({
    effect: "sets",
    verb: "emulate",
    parameters: { offline: z.boolean() },
    run: (scope, { offline }) => emulate(scope, { offline }),
  }),
  setGeolocation: onContext({
    effect: "sets",
    verb: "emulate",
    parameters: { geolocation },
    run: (scope, { geolocation = null }) => emulate(scope, { geolocation }),
  }),
  setHTTPCredentials: onContext({
    effect: "sets",
    verb: "set credentials",
    conceal: concealState,
    parameters: { credentials },
    run: (scope, { credentials = null }) => emulate(scope, { httpCredentials: credentials }),
  }),
  grantPermissions: onContext({
    effect: "sets",
    verb: "grant permissions",
    parameters: { permissions: z.array(z.string()), options: options({ origin: z.url().optional() }) },
    run: async ({ context }, { permissions, options: { origin } }) =>
      void await controlOf(context.driver).grantPermissions(permissions, origin && new URL(origin).origin),
  }),
  clearPermissions: onContext({
    effect: "sets",
    verb: "clear permissions",
    run: async ({ context }) => void await controlOf(context.driver).clearPermissions(),
  }),
};
