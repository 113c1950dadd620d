import type { App, Methods, Result } from "../app.ts";
import type { Surface } from "../layout.ts";
import { Params } from "../params.ts";

export function typeOf(surface: Surface): string {
  return surface.browser ? "browser" : "terminal";
}

function describe({ layout }: App, surface: Surface): Result {
  return {
    ...layout.place(surface),
    tab_id: surface.id,
    tab_ref: surface.ref.replace("surface", "tab"),
    surface_type: typeOf(surface),
    is_browser_surface: !!surface.browser,
  };
}

function describeCaller(app: App, caller: Params): Result | null {
  const { layout } = app;
  if (layout.idIn(caller, "workspace_id") !== layout.workspace.id) return null;
  return describe(app, layout.surface(layout.idIn(caller, "surface_id", "tab_id")) ?? layout.focused);
}

export const SYSTEM_METHODS: Methods = {
  "system.ping": () => ({ pong: true }),
  "system.capabilities": (app) => ({
    protocol: "cmux-socket",
    version: 2,
    socket_path: app.socketPath,
    access_mode: app.accessMode,
    methods: app.methodNames,
  }),
  "system.identify": (app, params) => ({
    socket_path: app.socketPath,
    focused: describe(app, app.layout.focused),
    caller: describeCaller(app, new Params(params.fields.caller)),
    bundle_identifier: "tabspec.cmux-host",
    app_bundle_path: import.meta.dirname,
    app_executable_path: Deno.execPath(),
  }),
};
