import type { Params } from "./params.ts";
import { notFound, RpcError } from "./rpc_error.ts";
import { type AppWindow, type Direction, type Named, type Pane, type Surface, Workspace } from "./workspace.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** `{ <kind>_id, <kind>_ref }` */
export function naming(kind: string, { id, ref }: Named): Record<string, string> {
  return { [`${kind}_id`]: id, [`${kind}_ref`]: ref };
}

/** The workspace and the surface. */
export function idsOf(surface: Surface): Record<string, string> {
  return { ...naming("workspace", surface.pane.workspace), ...naming("surface", surface) };
}

/** The window and the workspace. */
export function homeOf(workspace: Workspace): Record<string, string> {
  return { ...naming("window", workspace.window), ...naming("workspace", workspace) };
}

/** The window, workspace, pane and surface. */
export function placeOf(surface: Surface): Record<string, string> {
  return { ...homeOf(surface.pane.workspace), ...naming("pane", surface.pane), ...naming("surface", surface) };
}

export function typeOf(surface: Surface): string {
  return surface.browser ? "browser" : "terminal";
}

/** It has the keyboard whenever its window does. */
export function isFirstResponder(surface: Surface): boolean {
  return surface.pane.workspace.window.selected?.focused === surface;
}

/** Windows, workspaces, panes and surfaces. Each change tells the pages whether they are shown and focused. */
export class Layout {
  readonly #counts = new Map<string, number>();
  readonly windows: AppWindow[] = [];
  /** The one that has the keyboard. No window covers another. */
  keyWindow: AppWindow | undefined;

  constructor() {
    this.addWindow();
  }

  #name(kind: string): Named {
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return { id: crypto.randomUUID().toUpperCase(), ref: `${kind}:${count}` };
  }

  #present(): void {
    for (const surface of this.surfaces) {
      const { workspace, selected } = surface.pane;
      surface.browser?.tab.place({
        isShown: selected === surface && workspace.window.selected === workspace,
        isFocused: isFirstResponder(surface) && workspace.window === this.keyWindow,
      });
    }
  }

  get workspaces(): Workspace[] {
    return this.windows.flatMap((window) => window.workspaces);
  }

  get selectedWorkspace(): Workspace | undefined {
    return this.keyWindow?.selected;
  }

  get panes(): Pane[] {
    return this.workspaces.flatMap((workspace) => workspace.panes);
  }

  get surfaces(): Surface[] {
    return this.panes.flatMap((pane) => pane.surfaces);
  }

  workspace(id: string | undefined): Workspace | undefined {
    return this.workspaces.find((workspace) => workspace.id === id);
  }

  pane(id: string | undefined): Pane | undefined {
    return this.panes.find((pane) => pane.id === id);
  }

  surface(id: string | undefined): Surface | undefined {
    return this.surfaces.find((surface) => surface.id === id);
  }

  /** It takes the keyboard. */
  addWindow(): AppWindow {
    const window: AppWindow = { ...this.#name("window"), workspaces: [] };
    this.windows.push(window);
    this.select(this.addWorkspace(window));
    return window;
  }

  /** It starts with a terminal. */
  addWorkspace(window: AppWindow): Workspace {
    const workspace = new Workspace(window, this.#name("workspace"), this.#name("pane"));
    window.workspaces.push(workspace);
    this.add(workspace.focusedPane);
    return workspace;
  }

  /** A window goes with its last workspace. */
  removeWorkspace(workspace: Workspace): void {
    const { window } = workspace;
    const index = window.workspaces.indexOf(workspace);
    window.workspaces.splice(index, 1);
    if (window.selected === workspace) window.selected = window.workspaces[index] ?? window.workspaces.at(-1);
    if (!window.selected) this.windows.splice(this.windows.indexOf(window), 1);
    if (!this.keyWindow?.selected) this.keyWindow = this.windows.at(-1);
    this.#present();
  }

  /** A new pane, which the caller must fill at once. */
  split(pane: Pane, direction: Direction): Pane {
    return pane.workspace.split(this.#living(pane), direction, this.#name("pane"));
  }

  /** A pane may close while a profile's store is being made. */
  #living(pane: Pane): Pane {
    return this.pane(pane.id) ?? notFound("Pane not found");
  }

  /** @param isBehind The pane's selected surface stays so. */
  add(pane: Pane, browser?: Surface["browser"], isBehind = false): Surface {
    const surface = { ...this.#name("surface"), pane: this.#living(pane), browser };
    pane.surfaces.push(surface);
    if (!isBehind) pane.selected = surface;
    this.#present();
    return surface;
  }

  /** A workspace goes with its last surface. */
  remove(surface: Surface): void {
    const { workspace } = surface.pane;
    workspace.remove(surface);
    if (workspace.surfaces.length) this.#present();
    else this.removeWorkspace(workspace);
  }

  /** @param index Where among the pane's surfaces, counting the one that moves. */
  move(surface: Surface, pane: Pane, index = pane.surfaces.length): void {
    const next = pane.surfaces.slice(Math.max(0, index)).find((other) => other !== surface);
    if (surface.pane === pane) pane.surfaces.splice(pane.surfaces.indexOf(surface), 1);
    else this.remove(surface);
    surface.pane = pane;
    pane.surfaces.splice(next ? pane.surfaces.indexOf(next) : pane.surfaces.length, 0, surface);
    this.#present();
  }

  /** Shows the workspace, and gives its window the keyboard. */
  select(workspace: Workspace): void {
    this.keyWindow = workspace.window;
    workspace.window.selected = workspace;
    this.#present();
  }

  /** Leaves the user in whichever workspace they are. */
  focusInWorkspace(surface: Surface): void {
    surface.pane.workspace.focusedPane = surface.pane;
    surface.pane.selected = surface;
    this.#present();
  }

  focus(surface: Surface): void {
    this.focusInWorkspace(surface);
    this.select(surface.pane.workspace);
  }

  /** The UUID that a param stands for. A stale ref or a malformed id counts as not given. */
  idIn(params: Params, ...names: string[]): string | undefined {
    for (const name of names) {
      const text = params.string(name);
      if (!text) continue;
      if (UUID.test(text)) return text.toUpperCase();
      const ref = text.toLowerCase().replace(/^tab:/, "surface:");
      const all = [...this.windows, ...this.workspaces, ...this.panes, ...this.surfaces];
      const found = all.find((named) => named.ref === ref);
      if (found) return found.id;
    }
  }

  requiredId(params: Params, name: string): string {
    const id = this.idIn(params, name);
    if (!id) throw new RpcError("invalid_params", `Missing or invalid ${name}`);
    return id;
  }

  /** The window that the params name or that holds what they name, else the one with the keyboard. */
  windowIn(params: Params): AppWindow {
    const pane = this.surface(this.idIn(params, "surface_id", "tab_id"))?.pane ??
      this.pane(this.idIn(params, "pane_id"));
    const window = params.has("window_id")
      ? this.windows.find(({ id }) => id === this.idIn(params, "window_id"))
      : (this.workspace(this.idIn(params, "workspace_id")) ?? pane?.workspace)?.window ?? this.keyWindow;
    if (!window) throw new RpcError("unavailable", "TabManager not available");
    return window;
  }

  /** Likewise. A `workspace_id` wins over a `surface_id`. */
  workspaceIn(params: Params): Workspace {
    const window = this.windowIn(params);
    const workspaceId = this.idIn(params, "workspace_id");
    const surfaceId = this.idIn(params, "surface_id", "tab_id");
    const unnamed = this.pane(this.idIn(params, "pane_id"))?.workspace ?? window.selected;
    const found = workspaceId
      ? this.workspace(workspaceId)
      : surfaceId
      ? this.surface(surfaceId)?.pane.workspace
      : unnamed;
    return found?.window === window ? found : notFound("Workspace not found");
  }

  /** The surface that the params name, else their pane's selected one, else their workspace's focused one. */
  target(params: Params): Surface | undefined {
    const { surfaces, panes, focused } = this.workspaceIn(params);
    const surfaceId = this.idIn(params, "surface_id", "tab_id");
    if (surfaceId) return surfaces.find(({ id }) => id === surfaceId);
    const paneId = this.idIn(params, "pane_id");
    return paneId ? (panes.find(({ id }) => id === paneId) ?? notFound("Pane not found")).selected : focused;
  }
}
