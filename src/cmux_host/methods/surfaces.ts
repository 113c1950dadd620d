import { parseOpeningAddress } from "../address.ts";
import { type App, type Methods, onTab, resolveCall } from "../app.ts";
import { BrowserTab } from "../browser_tab.ts";
import { naming, type Pane, type Surface } from "../layout.ts";
import type { Params } from "../params.ts";
import type { NamedProfile } from "../profiles.ts";
import { notFound, RpcError } from "../rpc_error.ts";
import { typeOf } from "./system.ts";

type Browser = NonNullable<Surface["browser"]>;

function chosenProfile({ dialect, profiles }: App, params: Params): NamedProfile | undefined {
  const [name, another] = ["profile", "profile_id", "profile_name"].filter((name) => params.has(name));
  if (!name || !dialect.picksProfile) return undefined;
  if (another) throw new RpcError("invalid_params", "Specify only one browser profile selector");
  const query = params.string(name);
  if (!query) throw new RpcError("invalid_params", "Browser profile must be a non-empty name or UUID");
  return profiles.find(query, "invalid_params");
}

async function openBrowser({ profiles }: App, params: Params, profile = profiles.lastUsed): Promise<Browser> {
  const address = params.string("url");
  profiles.lastUsed = profile;
  profile.users++;
  let tab: BrowserTab | undefined;
  try {
    tab = new BrowserTab(await profile.store());
    await tab.view;
    if (address) await tab.open(parseOpeningAddress(address));
    return { tab, profile };
  } catch (error) {
    profile.users--;
    await tab?.[Symbol.asyncDispose]();
    throw error;
  }
}

/** The pane may have closed while the web view was being made. */
function addTo({ layout }: App, pane: Pane, browser?: Browser): Surface {
  return layout.add(layout.pane(pane.id) ?? layout.split(), browser);
}

async function close({ layout }: App, surface: Surface): Promise<void> {
  layout.remove(surface);
  if (!surface.browser) return;
  try {
    await surface.browser.tab[Symbol.asyncDispose]();
  } finally {
    surface.browser.profile.users--;
  }
}

function browserSurfaces({ layout }: App): Surface[] {
  return layout.surfaces.filter((surface) => surface.browser);
}

function chosenTab(app: App, params: Params): Surface {
  const { layout } = app;
  layout.route(params);
  const tabs = browserSurfaces(app);
  const byId = (id: string) => tabs.find((tab) => tab.id === id);
  const id = layout.idIn(params, "target_surface_id", "tab_id");
  const index = params.integer("index");
  const fallbackId = layout.idIn(params, "surface_id") ?? layout.focused.id;
  return (id ? byId(id) : index === undefined ? byId(fallbackId) : tabs[index]) ?? notFound("Browser tab not found");
}

function listed({ layout }: App, surface: Surface, index: number) {
  const { id, ref, pane, browser } = surface;
  const title = browser ? browser.tab.title || browser.tab.url : "Terminal";
  return { id, ref, index, title, focused: surface === layout.focused, ...naming("pane", pane) };
}

export const SURFACE_METHODS: Methods = {
  async "browser.open_split"(app, params) {
    const { layout } = app;
    const profile = chosenProfile(app, params);
    const source = layout.target(params) ?? notFound("Source surface not found");
    const browser = await openBrowser(app, params, profile ?? source.browser?.profile);
    const sibling = layout.panes[layout.panes.indexOf(source.pane) + 1];
    const surface = layout.add(sibling ?? layout.split(), browser);
    if (params.boolean("focus")) layout.focus(surface);
    return {
      ...layout.place(surface),
      ...naming("source_surface", source),
      ...naming("source_pane", source.pane),
      ...naming("target_pane", surface.pane),
      created_split: !sibling,
      placement_strategy: sibling ? "reuse_right_sibling" : "split_right",
      show_omnibar: params.boolean("show_omnibar") ?? true,
      transparent_background: params.boolean("transparent_background") ?? false,
      bypass_remote_proxy: params.boolean("bypass_remote_proxy") ?? false,
    };
  },

  async "browser.tab.new"(app, params) {
    const { layout } = app;
    layout.route(params);
    const paneId = layout.idIn(params, "pane_id", "target_pane_id");
    const pane = (paneId ? layout.pane(paneId) : layout.target(params)?.pane) ?? notFound("Target pane not found");
    const browser = await openBrowser(app, params, pane.selected?.browser?.profile);
    const surface = addTo(app, pane, browser);
    layout.focus(surface);
    return { ...layout.ids(surface), ...naming("pane", surface.pane), url: browser.tab.url };
  },

  "browser.tab.list"(app, params) {
    app.layout.route(params);
    const tabs = browserSurfaces(app).map((tab, index) => ({ ...listed(app, tab, index), url: tab.browser?.tab.url }));
    return { ...app.layout.ids(app.layout.focused), tabs };
  },

  "browser.tab.switch"(app, params) {
    const surface = chosenTab(app, params);
    app.layout.focus(surface);
    return app.layout.ids(surface);
  },

  async "browser.tab.close"(app, params) {
    const surface = chosenTab(app, params);
    await close(app, surface);
    return app.layout.ids(surface);
  },

  async "surface.close"(app, params) {
    const surface = app.layout.target(params) ?? notFound("Surface not found");
    await close(app, surface);
    return { ...app.layout.windowIds, ...app.layout.ids(surface) };
  },

  async "surface.create"(app, params) {
    const { layout } = app;
    const { pane, browser: neighbour } = layout.target(params) ?? notFound("Pane not found");
    const isBrowser = params.string("type")?.toLowerCase() === "browser";
    const browser = isBrowser ? await openBrowser(app, params, neighbour?.profile) : undefined;
    const { focused } = layout;
    const surface = addTo(app, pane, browser);
    layout.focus(params.boolean("focus") ? surface : focused);
    return { ...layout.place(surface), type: typeOf(surface) };
  },

  "surface.list"(app, params) {
    const { layout } = app;
    layout.route(params);
    const surfaces = layout.surfaces.map((surface, index) => ({
      ...listed(app, surface, index),
      type: typeOf(surface),
      index_in_pane: surface.pane.surfaces.indexOf(surface),
      selected_in_pane: surface.pane.selected === surface,
    }));
    return { ...layout.windowIds, ...naming("workspace", layout.workspace), surfaces };
  },

  "browser.focus_webview"(app, params) {
    const { surface } = resolveCall(app, params, true);
    if (surface.pane.selected !== surface) throw new RpcError("invalid_state", "WebView is hidden");
    app.layout.focus(surface);
    return { focused: true };
  },

  "browser.is_webview_focused": (app, params) => ({
    focused: resolveCall(app, params, true).surface === app.layout.focused,
  }),

  "browser.get.title": onTab(({ tab }) => ({ title: tab.title })),

  "browser.url.get"(app, params) {
    const { surface, tab } = resolveCall(app, params, true);
    return { url: tab.url, workspace_id: app.layout.workspace.id, surface_id: surface.id };
  },
};
