import type { App, Methods, Result } from "../app.ts";
import { placeOf, typeOf } from "../layout.ts";
import { Params } from "../params.ts";
import type { Surface } from "../workspace.ts";

function describe(surface: Surface): Result {
  return {
    ...placeOf(surface),
    tab_id: surface.id,
    tab_ref: surface.ref.replace("surface", "tab"),
    surface_type: typeOf(surface),
    is_browser_surface: !!surface.browser,
  };
}

function describeCaller({ layout }: App, caller: Params): Result | null {
  const workspace = layout.workspace(layout.idIn(caller, "workspace_id"));
  const surfaceId = layout.idIn(caller, "surface_id", "tab_id");
  return workspace ? describe(workspace.surfaces.find(({ id }) => id === surfaceId) ?? workspace.focused) : null;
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
    focused: app.layout.selectedWorkspace ? describe(app.layout.selectedWorkspace.focused) : null,
    caller: describeCaller(app, new Params(params.fields.caller)),
    bundle_identifier: "tabspec.cmux-host",
    app_bundle_path: import.meta.dirname,
    app_executable_path: Deno.execPath(),
  }),
};
