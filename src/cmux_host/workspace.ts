import type { BrowserTab } from "./browser_tab.ts";
import type { Rectangle } from "./engine.ts";
import type { NamedProfile } from "./profiles.ts";

export const WORKSPACE_FRAME: Rectangle = { x: 0, y: 0, width: 2200, height: 760 };
export const DIRECTIONS = ["left", "right", "up", "down"] as const;
export type Direction = typeof DIRECTIONS[number];

export interface Named {
  id: string;
  ref: string;
}

export interface AppWindow extends Named {
  workspaces: Workspace[];
  selected?: Workspace;
}

export interface Pane extends Named {
  workspace: Workspace;
  surfaces: Surface[];
  selected?: Surface;
}

export interface Surface extends Named {
  pane: Pane;
  /** Absent for a terminal. */
  browser?: { tab: BrowserTab; profile: NamedProfile };
}

type Tree = Pane | { isRow: boolean; halves: [Tree, Tree] };

function framesIn(tree: Tree, frame: Rectangle): [Pane, Rectangle][] {
  if (!("halves" in tree)) return [[tree, frame]];
  const [start, length] = tree.isRow ? ["x", "width"] as const : ["y", "height"] as const;
  const half = frame[length] / 2;
  return tree.halves.flatMap((part, i) =>
    framesIn(part, { ...frame, [start]: frame[start] + i * half, [length]: half })
  );
}

function panesIn(tree: Tree): Pane[] {
  return "halves" in tree ? tree.halves.flatMap(panesIn) : [tree];
}

/** With no `next`, the pane's other half takes the room. */
function replace(tree: Tree, pane: Pane, next?: Tree): Tree | undefined {
  if (!("halves" in tree)) return tree === pane ? next : tree;
  const [first, second] = tree.halves.map((part) => replace(part, pane, next));
  return first && second ? { ...tree, halves: [first, second] } : first ?? second;
}

/** The panes across the innermost divider that has `pane` on its left. */
function panesRightOf(tree: Tree, pane: Pane): Pane[] | undefined {
  if (!("halves" in tree)) return undefined;
  const [first, second] = tree.halves;
  if (!panesIn(first).includes(pane)) return panesRightOf(second, pane);
  return panesRightOf(first, pane) ?? (tree.isRow ? panesIn(second) : undefined);
}

/** Panes, made by halving one another. */
export class Workspace implements Named {
  readonly id: string;
  readonly ref: string;
  title = "Terminal";
  focusedPane: Pane;
  /** That of the browser surface that was opened here last. */
  preferredProfile: NamedProfile | undefined;
  #tree: Tree;

  constructor(readonly window: AppWindow, name: Named, firstPane: Named) {
    this.id = name.id;
    this.ref = name.ref;
    this.#tree = this.focusedPane = { ...firstPane, workspace: this, surfaces: [] };
  }

  get panes(): Pane[] {
    return panesIn(this.#tree);
  }

  get frames(): Map<Pane, Rectangle> {
    return new Map(framesIn(this.#tree, WORKSPACE_FRAME));
  }

  get surfaces(): Surface[] {
    return this.panes.flatMap((pane) => pane.surfaces);
  }

  get focused(): Surface {
    return this.focusedPane.selected!;
  }

  /** Of the panes to the right, the one most level with `pane`, and then the nearest. */
  rightSibling(pane: Pane): Pane | undefined {
    const { frames } = this;
    const middle = (of: Pane) => frames.get(of)!.y + frames.get(of)!.height / 2;
    const offset = (of: Pane) => Math.abs(middle(of) - middle(pane));
    return panesRightOf(this.#tree, pane)
      ?.sort((a, b) => offset(a) - offset(b) || frames.get(a)!.x - frames.get(b)!.x)[0];
  }

  split(pane: Pane, direction: Direction, name: Named): Pane {
    const added: Pane = { ...name, workspace: this, surfaces: [] };
    this.#tree = replace(this.#tree, pane, {
      isRow: direction === "left" || direction === "right",
      halves: direction === "left" || direction === "up" ? [added, pane] : [pane, added],
    })!;
    return added;
  }

  /** A pane goes with its last surface, unless it is the last pane. */
  remove(surface: Surface): void {
    const { pane } = surface;
    const index = pane.surfaces.indexOf(surface);
    pane.surfaces.splice(index, 1);
    if (pane.selected === surface) pane.selected = pane.surfaces[index] ?? pane.surfaces.at(-1);
    if (pane.selected) return;
    this.#tree = replace(this.#tree, pane) ?? pane;
    if (this.focusedPane === pane) this.focusedPane = this.panes[0]!;
  }
}
