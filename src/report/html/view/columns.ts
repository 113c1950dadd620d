import type { Side } from "../model.ts";
import { type Child, el } from "./dom.ts";

/** One cell for each side, or nothing if no side has content. Where cells stack, each shows its side's name. */
export function columns(sides: Side[], render: (side: Side, index: number) => Child): HTMLElement | undefined {
  const cells = sides.map(render);
  if (!cells.some(Boolean)) return undefined;
  if (sides.length === 1) return el("div", "cell", cells);
  const named = cells.map((cell, i) =>
    el("div", "cell", el("div", `side-name side-${i}`, sides[i]!.name), cell || el("p", "dim none", "None"))
  );
  return el("div", "columns", named);
}
