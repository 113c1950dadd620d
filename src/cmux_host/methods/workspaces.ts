/** Windows and workspaces. */
import type { App, Methods, Result } from "../app.ts";
import { homeOf, idsOf, naming } from "../layout.ts";
import type { Params } from "../params.ts";
import { missing, notFound } from "../rpc_error.ts";
import { closeWorkspace } from "../surfaces.ts";
import type { AppWindow, Workspace } from "../workspace.ts";

function namedWindow({ layout }: App, params: Params): AppWindow {
  const id = layout.requiredId(params, "window_id");
  return layout.windows.find((window) => window.id === id) ?? notFound("Window not found");
}

function namedWorkspace({ layout }: App, params: Params): Workspace {
  layout.requiredId(params, "workspace_id");
  return layout.workspaceIn(params);
}

function describe(workspace: Workspace): Result {
  const { id, ref, title, window } = workspace;
  const index = window.workspaces.indexOf(workspace);
  return { id, ref, index, title, selected: window.selected === workspace, pinned: false };
}

export const WORKSPACE_METHODS: Methods = {
  "window.list": ({ layout }) => ({
    windows: layout.windows.map((window, index) => ({
      id: window.id,
      ref: window.ref,
      index,
      key: window === layout.keyWindow,
      visible: true,
      workspace_count: window.workspaces.length,
      ...naming("selected_workspace", window.selected!),
    })),
  }),

  "window.current": ({ layout }, params) => naming("window", layout.windowIn(params)),
  "window.create": ({ layout }) => naming("window", layout.addWindow()),

  "window.focus"(app, params) {
    const window = namedWindow(app, params);
    app.layout.select(window.selected!);
    return naming("window", window);
  },

  async "window.close"(app, params) {
    const window = namedWindow(app, params);
    await Promise.all([...window.workspaces].map((workspace) => closeWorkspace(app, workspace)));
    return naming("window", window);
  },

  "workspace.list"({ layout }, params) {
    const window = layout.windowIn(params);
    return { ...naming("window", window), workspaces: window.workspaces.map(describe) };
  },

  "workspace.current"({ layout }, params) {
    const workspace = layout.windowIn(params).selected!;
    return { ...homeOf(workspace), workspace: describe(workspace) };
  },

  "workspace.create"({ layout }, params) {
    const workspace = layout.addWorkspace(layout.windowIn(params));
    workspace.title = params.string("title") ?? workspace.title;
    if (params.boolean("focus")) layout.select(workspace);
    return { ...homeOf(workspace), ...idsOf(workspace.focused) };
  },

  "workspace.select"(app, params) {
    const workspace = namedWorkspace(app, params);
    app.layout.select(workspace);
    return homeOf(workspace);
  },

  "workspace.rename"(app, params) {
    const workspace = namedWorkspace(app, params);
    return { ...homeOf(workspace), title: workspace.title = params.string("title") ?? missing("title") };
  },

  async "workspace.close"(app, params) {
    const workspace = namedWorkspace(app, params);
    await closeWorkspace(app, workspace);
    return homeOf(workspace);
  },
};
