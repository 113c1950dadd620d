import type { BrowserTab } from "./browser_tab.ts";
import type { Params } from "./params.ts";
import type { NamedProfile } from "./profiles.ts";
import { notFound, RpcError } from "./rpc_error.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export interface Named {
  id: string;
  ref: string;
}

export interface Pane extends Named {
  surfaces: Surface[];
  selected?: Surface;
}

export interface Surface extends Named {
  pane: Pane;
  /** Absent for a terminal. */
  browser?: { tab: BrowserTab; profile: NamedProfile };
}

/** `{ <kind>_id, <kind>_ref }` */
export function naming(kind: string, { id, ref }: Named): Record<string, string> {
  return { [`${kind}_id`]: id, [`${kind}_ref`]: ref };
}

/** One window with one workspace, whose panes stand in a row. It starts with a terminal. */
export class Layout {
  readonly #counts = new Map<string, number>();
  readonly window = this.#name("window");
  readonly workspace = this.#name("workspace");
  readonly panes: Pane[] = [];
  #focusedPane = this.split();

  constructor() {
    this.add(this.#focusedPane);
  }

  #name(kind: string): Named {
    const count = (this.#counts.get(kind) ?? 0) + 1;
    this.#counts.set(kind, count);
    return { id: crypto.randomUUID().toUpperCase(), ref: `${kind}:${count}` };
  }

  get surfaces(): Surface[] {
    return this.panes.flatMap((pane) => pane.surfaces);
  }

  get focused(): Surface {
    return this.#focusedPane.selected!;
  }

  /** A new pane at the right, which the caller must fill at once. */
  split(): Pane {
    const pane = { ...this.#name("pane"), surfaces: [] };
    this.panes.push(pane);
    return pane;
  }

  add(pane: Pane, browser?: Surface["browser"]): Surface {
    const surface = { ...this.#name("surface"), pane, browser };
    pane.surfaces.push(surface);
    return pane.selected = surface;
  }

  focus(surface: Surface): void {
    this.#focusedPane = surface.pane;
    surface.pane.selected = surface;
  }

  remove(surface: Surface): void {
    if (this.surfaces.length === 1) throw new RpcError("invalid_state", "Cannot close the last surface");
    const { pane } = surface;
    pane.surfaces.splice(pane.surfaces.indexOf(surface), 1);
    if (pane.selected === surface) pane.selected = pane.surfaces.at(-1);
    if (pane.selected) return;
    this.panes.splice(this.panes.indexOf(pane), 1);
    if (this.#focusedPane === pane) this.#focusedPane = this.panes[0]!;
  }

  /** The UUID that a param stands for. A stale ref or a malformed id counts as not given. */
  idIn(params: Params, ...names: string[]): string | undefined {
    for (const name of names) {
      const text = params.string(name);
      if (!text) continue;
      if (UUID.test(text)) return text.toUpperCase();
      const ref = text.toLowerCase().replace(/^tab:/, "surface:");
      const found = [this.window, this.workspace, ...this.panes, ...this.surfaces].find((named) => named.ref === ref);
      if (found) return found.id;
    }
  }

  surface(id: string | undefined): Surface | undefined {
    return this.surfaces.find((surface) => surface.id === id);
  }

  pane(id: string | undefined): Pane | undefined {
    return this.panes.find((pane) => pane.id === id);
  }

  /** Fails unless the params lead to our window and workspace. */
  route(params: Params): void {
    if (params.has("window_id") && this.idIn(params, "window_id") !== this.window.id) {
      throw new RpcError("unavailable", "TabManager not available");
    }
    const workspaceId = this.idIn(params, "workspace_id");
    const surfaceId = this.idIn(params, "surface_id", "tab_id");
    const isKnown = workspaceId ? workspaceId === this.workspace.id : !surfaceId || this.surface(surfaceId);
    if (!isKnown) notFound("Workspace not found");
  }

  /** The surface that the params name, else their pane's selected one, else the focused one. */
  target(params: Params): Surface | undefined {
    this.route(params);
    const surfaceId = this.idIn(params, "surface_id", "tab_id");
    if (surfaceId) return this.surface(surfaceId);
    const paneId = this.idIn(params, "pane_id");
    return paneId ? (this.pane(paneId) ?? notFound("Pane not found")).selected : this.focused;
  }

  ids(surface: Surface): Record<string, string> {
    return { ...naming("workspace", this.workspace), ...naming("surface", surface) };
  }

  get windowIds(): Record<string, string> {
    return naming("window", this.window);
  }

  /** The window, workspace, pane and surface. */
  place(surface: Surface): Record<string, string> {
    return { ...this.windowIds, ...this.ids(surface), ...naming("pane", surface.pane) };
  }
}
