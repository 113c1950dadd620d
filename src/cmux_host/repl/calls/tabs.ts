import * as z from "zod";
import { closeSurface } from "../../surfaces.ts";
import { LATE, within } from "../../timing.ts";
import type { Surface } from "../../workspace.ts";
import { evaluate } from "../evaluation.ts";
import { NativeError, notImitated } from "../native_error.ts";
import type { SessionTabs } from "../tabs.ts";
import { type NativeCalls, onSession, onTab } from "./call.ts";
import { profileFor } from "./cookies.ts";
import { goTo } from "./navigation.ts";

const INFO_MS = 2000;
const LOAD_STATES = { loading: "commit", interactive: "domcontentloaded", complete: "load" };
const Live = z.object({
  url: z.string(),
  title: z.string(),
  readyState: z.enum(["loading", "interactive", "complete"]),
});
const Side = z.number().int().min(1).max(4096).optional();

function listed(tabs: SessionTabs, { id, pane, browser }: Surface) {
  if (!browser) return [];
  const { title, url, isCrashed } = browser.tab;
  return {
    targetId: id,
    title,
    url,
    active: id === (tabs.activeId ?? tabs.workspace.focused.id),
    windowId: pane.workspace.id,
    state: isCrashed ? "crashed" : "live",
    dataStore: browser.profile.id,
    openerTargetId: tabs.attached.get(id)?.openerId,
  };
}

const activate = onTab({}, ({ tabs, surface }) => {
  tabs.activeId = surface.id;
  tabs.app.layout.focusInWorkspace(surface);
});

export const TAB_CALLS: NativeCalls = {
  "tabs.list": onSession({ all: z.boolean().optional() }, (tabs, { all }) => {
    const others = all && !tabs.app.dialect.hasStrictRepl ? tabs.app.layout.surfaces : [];
    return [...new Set([...tabs.workspace.surfaces, ...others])].flatMap((surface) => listed(tabs, surface));
  }),

  "tabs.open": onSession(
    { url: z.string().default("about:blank"), background: z.boolean().optional(), dataStore: z.string().optional() },
    async (tabs, { url, background, dataStore }) => {
      const profile = [...tabs.app.profiles.all].find(({ id }) => id === dataStore);
      if (dataStore && !profile) throw new NativeError("invalid", `No open tab uses data store ${dataStore}`);
      const attachment = await tabs.open({ profile });
      await attachment.view;
      if (!background) tabs.activeId = attachment.id;
      if (url !== "about:blank") await goTo(attachment, { url, waitUntil: "commit", timeoutMs: 30_000 });
      return { targetId: attachment.id };
    },
  ),

  "tabs.close": onSession(
    { targetId: z.string(), runBeforeUnload: z.boolean().optional() },
    (tabs, { targetId, runBeforeUnload }) =>
      runBeforeUnload ? notImitated("runBeforeUnload") : closeSurface(tabs.app, tabs.find(targetId).surface),
  ),

  "tabs.activate": activate,
  "tab.bringToFront": activate,
  "tabs.dataStore": onSession({ targetId: z.string().optional() }, (tabs, { targetId }) => ({
    dataStore: profileFor(tabs, targetId).id,
  })),
  "tab.keep": onTab({}, (attachment) => void (attachment.isKept = true)),

  "tab.handleEvents": onTab(
    { events: z.array(z.enum(["dialog", "filechooser", "download", "network"])) },
    (attachment, { events }) => void (attachment.handled = new Set(events)),
  ),

  "tab.info": onTab({}, async ({ tab, loadState }, _, view) => {
    const state = tab.isCrashed ? "crashed" : "live";
    const known = { url: tab.url, title: tab.title, state, loadState, viewport: tab.size, deviceScaleFactor: 1 };
    if (tab.loading) return { ...known, loadState: "commit" };
    if (tab.isCrashed || view.dialogs.length) return known;
    const source = "() => ({ url: location.href, title: document.title, readyState: document.readyState })";
    const live = await within(INFO_MS, evaluate(view, { source }).then(Live.parse)).catch(() => undefined);
    if (!live || live === LATE) return known;
    return { ...known, url: live.url, title: live.title, loadState: LOAD_STATES[live.readyState] };
  }),

  "tab.setViewport": onTab(
    { width: Side, height: Side, reset: z.boolean().optional() },
    (attachment, { width, height, reset }) => {
      if (reset) return attachment.resize(undefined);
      if (!width || !height) throw new NativeError("invalid", "Give a width and a height, or reset");
      return attachment.resize({ width, height });
    },
  ),

  "session.configure": onSession(
    {
      userAgent: z.string().nullish(),
      extraHTTPHeaders: z.unknown().optional(),
      permissions: z.unknown().optional(),
      proxy: z.unknown().optional(),
    },
    async (tabs, { userAgent, ...others }) => {
      for (const [name, value] of Object.entries(others)) if (value) notImitated(`session.configure's ${name}`);
      if (userAgent !== undefined) tabs.userAgent = userAgent || undefined;
      for (const { isOwn, view } of tabs.attached.values()) if (isOwn) await (await view).setUserAgent(tabs.userAgent);
      return { proxy: false };
    },
  ),
};
