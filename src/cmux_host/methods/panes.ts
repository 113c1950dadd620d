/** Panes, and the surfaces in them, of either type. */
import type { App, Method, Methods, Result } from "../app.ts";
import { homeOf, idsOf, naming, placeOf, typeOf } from "../layout.ts";
import type { Params } from "../params.ts";
import { notFound, RpcError } from "../rpc_error.ts";
import { closeSurface, openBrowser } from "../surfaces.ts";
import { DIRECTIONS, type Pane, type Surface, WORKSPACE_FRAME } from "../workspace.ts";
import { openingUrl, refuseStaleSurface, rowOf } from "./tabs.ts";

/** A browser takes the profile of `source`. */
async function create(
  app: App,
  params: Params,
  source: Surface,
  place: (browser?: Surface["browser"]) => Surface,
): Promise<Result> {
  const opening = { url: openingUrl(params), profile: source.browser?.profile };
  const isBrowser = params.string("type")?.toLowerCase() === "browser";
  const surface = isBrowser ? await openBrowser(app, source.pane.workspace, opening, place) : place();
  if (params.boolean("focus")) app.layout.focus(surface);
  return { ...placeOf(surface), type: typeOf(surface) };
}

const split: Method = (app, params) => {
  const { layout } = app;
  const direction = DIRECTIONS.find((direction) => direction === params.string("direction")?.toLowerCase());
  if (!direction) throw new RpcError("invalid_params", "Missing or invalid direction (left|right|up|down)");
  const source = layout.target(params) ?? notFound("Surface not found");
  return create(app, params, source, (browser) => layout.add(layout.split(source.pane, direction), browser));
};

function namedSurface({ layout }: App, params: Params): Surface {
  return layout.surface(layout.requiredId(params, "surface_id")) ?? notFound("Surface not found");
}

/** Where `surface.move` is to put a surface. */
function destination({ layout }: App, params: Params, surface: Surface): [Pane, number | undefined] {
  const [before, after] = ["before_surface_id", "after_surface_id"].map((name) => layout.idIn(params, name));
  if (before && after) {
    throw new RpcError("invalid_params", "Specify at most one of before_surface_id or after_surface_id");
  }
  if (before || after) {
    const anchor = layout.surface(before ?? after) ?? notFound("Anchor surface not found");
    return [anchor.pane, anchor.pane.surfaces.indexOf(anchor) + (after ? 1 : 0)];
  }
  const index = params.integer("index");
  const [paneId, workspaceId] = ["pane_id", "workspace_id"].map((name) => layout.idIn(params, name));
  if (paneId) return [layout.pane(paneId) ?? notFound("Pane not found"), index];
  if (workspaceId) return [(layout.workspace(workspaceId) ?? notFound("Workspace not found")).focusedPane, index];
  return [params.has("window_id") ? layout.windowIn(params).selected!.focusedPane : surface.pane, index];
}

export const PANE_METHODS: Methods = {
  "pane.list"({ layout }, params) {
    const workspace = layout.workspaceIn(params);
    const panes = [...workspace.frames].map(([pane, pixel_frame], index) => ({
      id: pane.id,
      ref: pane.ref,
      index,
      focused: pane === workspace.focusedPane,
      surface_ids: pane.surfaces.map(({ id }) => id),
      surface_refs: pane.surfaces.map(({ ref }) => ref),
      ...naming("selected_surface", pane.selected!),
      surface_count: pane.surfaces.length,
      pixel_frame,
    }));
    const { width, height } = WORKSPACE_FRAME;
    return { ...homeOf(workspace), container_frame: { width, height }, panes };
  },

  "pane.create": split,
  "surface.split": split,

  "pane.focus"({ layout }, params) {
    const pane = layout.pane(layout.requiredId(params, "pane_id")) ?? notFound("Pane not found");
    layout.focus(pane.selected!);
    return { ...homeOf(pane.workspace), ...naming("pane", pane) };
  },

  "surface.focus"(app, params) {
    const surface = namedSurface(app, params);
    app.layout.focus(surface);
    return { ...homeOf(surface.pane.workspace), ...idsOf(surface) };
  },

  "surface.current"({ layout }, params) {
    const { focused } = layout.workspaceIn(params);
    return { ...placeOf(focused), surface_type: typeOf(focused) };
  },

  "surface.list"({ layout }, params) {
    const workspace = layout.workspaceIn(params);
    const surfaces = workspace.surfaces.map((surface, index) => ({
      ...rowOf(surface, index),
      type: typeOf(surface),
      index_in_pane: surface.pane.surfaces.indexOf(surface),
      selected_in_pane: surface.pane.selected === surface,
    }));
    return { ...homeOf(workspace), surfaces };
  },

  "surface.create"(app, params) {
    const { layout } = app;
    const { pane } = layout.target(params) ?? notFound("Pane not found");
    const isBehind = pane === pane.workspace.focusedPane && !params.boolean("focus");
    return create(app, params, pane.selected!, (browser) => layout.add(pane, browser, isBehind));
  },

  "surface.move"(app, params) {
    const surface = namedSurface(app, params);
    app.layout.move(surface, ...destination(app, params, surface));
    if (params.boolean("focus")) app.layout.focus(surface);
    return placeOf(surface);
  },

  async "surface.close"(app, params) {
    if (app.dialect.refusesStaleClose) refuseStaleSurface(app, params);
    const surface = app.layout.target(params) ?? notFound("Surface not found");
    await closeSurface(app, surface);
    return { ...homeOf(surface.pane.workspace), ...idsOf(surface) };
  },
};
