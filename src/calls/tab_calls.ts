/** Calls about a tab as a whole. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import type { InputEvent } from "../page/input_events.ts";
import { onScreen, sendInput } from "../tab/actions.ts";
import type { Driver } from "../tab/driver.ts";
import type { LoadState } from "../tab/navigation.ts";
import type { Tab } from "../tab/tab.ts";
import { viewportSchema } from "../tab/viewport.ts";
import { type Call, call, type CallContext } from "./definition.ts";
import { keyOptions } from "./element_calls.ts";
import { READERS, readFile } from "./files.ts";
import { button, milliseconds, onlyTime, options, text, waitUntil } from "./parameters.ts";
import { screenshot } from "./screenshots.ts";
import { resolveUrl } from "./urls.ts";

const navigationOptions = options({ waitUntil });

async function go(context: CallContext, to: Parameters<Driver["navigate"]>[1], state: LoadState): Promise<unknown> {
  const exchange = await context.tab.navigation.go(context.progress, to, state);
  if (context.dialect === "tab") return undefined;
  return exchange ? context.remotes.handResponse(exchange) : null;
}

function moving(verb: string, to: "back" | "forward" | "reload"): Call {
  return call(
    "long action",
    verb,
    { options: navigationOptions },
    (context, { options }) => go(context, to, options.waitUntil),
  );
}

function input({ tab, progress }: CallContext, events: (tab: Tab) => InputEvent[]): Promise<void> {
  return sendInput(tab, progress, () => events(tab));
}

const setViewport = call(
  "action",
  "set the viewport",
  { viewport: viewportSchema },
  async ({ tab, progress }, { viewport }) => {
    await tab.driver.setViewport(progress, viewport);
    await tab.elements.inFrame(progress, tab.mainFrame.id, "nextFrame");
  },
);
const insertText = call(
  "action",
  "insert",
  { text },
  (context, { text }) => input(context, () => [{ type: "insertText", text }]),
);
const clickCount = z.number().int().min(1).max(10).optional();
const buttonOptions = options({ button, clickCount });
const XY = { x: z.number(), y: z.number() };

export const TAB_CALLS: Record<string, Call> = {
  goto: call(
    "long action",
    "go to",
    { url: z.string(), options: navigationOptions },
    (context, { url, options }) =>
      go(context, context.network.destinationOf(resolveUrl(context, url)), options.waitUntil),
  ),
  back: moving("go back", "back"),
  goBack: moving("go back", "back"),
  forward: moving("go forward", "forward"),
  goForward: moving("go forward", "forward"),
  reload: moving("reload", "reload"),
  waitForNetworkIdle: call(
    "wait",
    "wait for the network",
    { options: onlyTime },
    ({ tab, progress, frameId }) => tab.navigation.waitForState(progress, frameId, "networkidle0"),
  ),
  setViewport,
  setViewportSize: setViewport,
  readyInfo: call("read", "read the tab's state", {}, async ({ tab, progress, frameId }) => {
    const title = await tab.elements.inFrame(progress, frameId, "title");
    return { url: tab.mainFrame.url, title, viewport: tab.driver.viewport(), targetId: tab.driver.targetId };
  }),
  screenshot,
  close: call("read", "close the tab", {}, async ({ tab, remotes }) => {
    if (tab === remotes.tabs[0]) {
      throw new TabspecError("it is the spec's own, which closes when the spec ends", { next: "Leave this call out" });
    }
    await tab.driver[Symbol.asyncDispose]();
  }),

  "keyboard.press": call(
    "action",
    "press",
    { key: z.string(), options: keyOptions },
    (context, { key, options }) => input(context, ({ keyboard }) => keyboard.press(key, options.delay)),
  ),
  "keyboard.type": call(
    "action",
    "type",
    { text, options: keyOptions },
    (context, { text, options }) => input(context, ({ keyboard }) => keyboard.type(text, options.delay)),
  ),
  "keyboard.down": call(
    "action",
    "hold",
    { key: z.string() },
    (context, { key }) => input(context, ({ keyboard }) => [keyboard.down(key)]),
  ),
  "keyboard.up": call(
    "action",
    "release",
    { key: z.string() },
    (context, { key }) => input(context, ({ keyboard }) => [keyboard.up(key)]),
  ),
  "keyboard.sendCharacter": insertText,
  "keyboard.insertText": insertText,

  "mouse.move": call("action", "move the mouse", {
    ...XY,
    options: options({ steps: z.number().int().min(1).max(1000).optional() }),
  }, (context, { x, y, options }) => input(context, ({ mouse }) => mouse.move({ x, y }, options.steps))),
  "mouse.down": call(
    "action",
    "press the mouse",
    { options: buttonOptions },
    (context, { options }) => input(context, ({ mouse }) => [mouse.down(options.button, options.clickCount)]),
  ),
  "mouse.up": call(
    "action",
    "release the mouse",
    { options: buttonOptions },
    (context, { options }) => input(context, ({ mouse }) => [mouse.up(options.button, options.clickCount)]),
  ),
  "mouse.click": call(
    "action",
    "click",
    { ...XY, options: options({ button, clickCount, count: clickCount, delay: milliseconds.optional() }) },
    (context, { x, y, options }) =>
      input(
        context,
        ({ mouse }) =>
          mouse.click(onScreen(context.tab, { x, y }), { ...options, count: options.count ?? options.clickCount }),
      ),
  ),
  "mouse.dblclick": call(
    "action",
    "double-click",
    { ...XY, options: options({ button, delay: milliseconds.optional() }) },
    (context, { x, y, options }) =>
      input(context, ({ mouse }) => mouse.click(onScreen(context.tab, { x, y }), { ...options, count: 2 })),
  ),
  "mouse.wheel": {
    ...call("action", "turn the wheel", {
      delta: z.strictObject({ deltaX: z.number().default(0), deltaY: z.number().default(0) }),
    }, async (context, { delta }) => {
      await input(context, ({ mouse }) => [mouse.wheel(delta.deltaX, delta.deltaY)]);
      await context.tab.elements.inFrame(context.progress, context.frameId, "nextFrame");
    }),
    rearrange: (args) => typeof args[0] === "number" ? [{ deltaX: args[0], deltaY: args[1] }] : args,
  },
};

export const BROWSER_CALLS: Record<string, Call> = {
  pages: call(
    "read",
    "list pages",
    {},
    ({ remotes }) => remotes.tabs.filter(({ closed }) => !closed.aborted).map((tab) => remotes.handTab(tab, "page")),
  ),
  version: call("read", "read the version", {}, ({ browserVersion }) => browserVersion),
};

function reading(convert: (bytes: Uint8Array, path: string) => unknown): Call {
  const read = call(
    "wait",
    "read",
    { path: z.string() },
    async (context, { path }) => convert(await readFile(context, path, "read"), path),
  );
  // The record has reads in a list of their own.
  return { ...read, isStep: false };
}

export const GLOBAL_CALLS: Record<string, Call> = {
  wait: call("wait", "wait", { ms: milliseconds }, ({ progress }, { ms }) => progress.sleep(ms)),
  ...Object.fromEntries(Object.entries(READERS).map(([name, convert]) => [name, reading(convert)])),
};
