/** Opening, listing and focusing browser surfaces, and what the app knows of each without a script. */
import { parseOpeningAddress } from "../address.ts";
import { type App, type Methods, onTab, refuseIfDriven, resolveCall, type Result } from "../app.ts";
import type { BrowserTab } from "../browser_tab.ts";
import { idsOf, isFirstResponder, naming, placeOf } from "../layout.ts";
import type { Params } from "../params.ts";
import type { NamedProfile } from "../profiles.ts";
import { notFound, RpcError } from "../rpc_error.ts";
import { closeSurface, openBrowser } from "../surfaces.ts";
import type { Surface } from "../workspace.ts";

export function openingUrl(params: Params): string | undefined {
  const address = params.string("url");
  return address && parseOpeningAddress(address);
}

export function refuseStaleSurface({ layout }: App, params: Params): void {
  if (params.has("surface_id") && !layout.idIn(params, "surface_id")) {
    throw new RpcError("invalid_params", "Unresolved surface_id");
  }
}

export function rowOf(surface: Surface, index: number): Result {
  const { id, ref, pane, browser } = surface;
  const title = browser ? browser.tab.title || browser.tab.url : "Terminal";
  return { id, ref, index, title, focused: surface === pane.workspace.focused, ...naming("pane", pane) };
}

function chosenProfile({ dialect, profiles }: App, params: Params): NamedProfile | undefined {
  const [name, another] = ["profile", "profile_id", "profile_name"].filter((name) => params.has(name));
  if (!name || !dialect.picksProfile) return undefined;
  if (another) throw new RpcError("invalid_params", "Specify only one browser profile selector");
  const query = params.string(name);
  if (!query) throw new RpcError("invalid_params", "Browser profile must be a non-empty name or UUID");
  return profiles.find(query, "invalid_params");
}

function chosenTab(app: App, params: Params): Surface {
  const { layout } = app;
  const workspace = layout.workspaceIn(params);
  const tabs = workspace.surfaces.filter((surface) => surface.browser);
  const byId = (id: string) => tabs.find((tab) => tab.id === id);
  const id = layout.idIn(params, "target_surface_id", "tab_id");
  const index = params.integer("index");
  const fallbackId = layout.idIn(params, "surface_id") ?? workspace.focused.id;
  const tab = (id ? byId(id) : index === undefined ? byId(fallbackId) : tabs[index]) ??
    notFound("Browser tab not found");
  refuseIfDriven(app, tab);
  return tab;
}

function readinessOf({ isCrashed, firstCommit, loading }: BrowserTab): Result {
  return {
    ready: !isCrashed && !firstCommit,
    signal: isCrashed ? "web_content_terminated" : firstCommit ? "pending" : "committed",
    is_loading: !!loading,
    estimated_progress: loading ? 0.1 : 1,
    web_content_terminated: isCrashed,
  };
}

export const TAB_METHODS: Methods = {
  async "browser.open_split"(app, params) {
    const { layout } = app;
    if (app.dialect.refusesStaleSource) refuseStaleSurface(app, params);
    const chosen = chosenProfile(app, params);
    const source = layout.target(params) ?? notFound("Source surface not found");
    refuseIfDriven(app, source);
    const { workspace } = source.pane;
    // A new tab of a pane takes after the one that it hides.
    let sibling = workspace.rightSibling(source.pane);
    const opening = { url: openingUrl(params), profile: chosen ?? (sibling?.selected ?? source).browser?.profile };
    const surface = await openBrowser(app, workspace, opening, (browser) => {
      sibling = workspace.rightSibling(source.pane);
      return layout.add(sibling ?? layout.split(source.pane, "right"), browser);
    });
    if (params.boolean("focus")) layout.focus(surface);
    return {
      ...placeOf(surface),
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
    const workspace = layout.workspaceIn(params);
    const paneId = layout.idIn(params, "pane_id", "target_pane_id") ?? layout.target(params)?.pane.id;
    const pane = workspace.panes.find(({ id }) => id === paneId) ?? notFound("Target pane not found");
    const opening = { url: openingUrl(params), profile: pane.selected?.browser?.profile };
    const surface = await openBrowser(app, workspace, opening, (browser) => {
      const added = layout.add(pane, browser);
      layout.focusInWorkspace(added);
      return added;
    });
    return { ...idsOf(surface), ...naming("pane", surface.pane), url: surface.browser!.tab.url };
  },

  "browser.tab.list"({ layout }, params) {
    const { surfaces, focused } = layout.workspaceIn(params);
    const tabs = surfaces.filter((surface) => surface.browser)
      .map((surface, index) => ({ ...rowOf(surface, index), url: surface.browser!.tab.url }));
    return { ...idsOf(focused), tabs };
  },

  "browser.tab.switch"(app, params) {
    const surface = chosenTab(app, params);
    app.layout.focusInWorkspace(surface);
    return idsOf(surface);
  },

  async "browser.tab.close"(app, params) {
    const surface = chosenTab(app, params);
    await closeSurface(app, surface);
    return idsOf(surface);
  },

  "browser.focus_webview"(app, params) {
    const { surface, tab } = resolveCall(app, params, true);
    const wasShown = tab.isShown;
    app.layout.focus(surface);
    // cmux brings the surface forward, but looks at the view before it has appeared.
    if (!wasShown) throw new RpcError("invalid_state", "WebView is hidden");
    return { focused: true };
  },

  "browser.is_webview_focused": (app, params) => ({
    focused: isFirstResponder(resolveCall(app, params, true).surface),
  }),

  "browser.get.title": onTab(({ app, tab }) => ({
    title: tab.title,
    ...app.dialect.reportsReadiness && { automation_readiness: readinessOf(tab) },
  })),

  "browser.url.get"(app, params) {
    const { surface, tab } = resolveCall(app, params, true);
    return { url: tab.url, workspace_id: surface.pane.workspace.id, surface_id: surface.id };
  },
};
