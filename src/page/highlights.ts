/** Boxes drawn over what queries match, for someone who is watching the page. */
import type { QueryStep } from "./protocol.ts";
import { rectOf } from "./zoom.ts";
import { queryAll } from "./query.ts";

const LAYER_STYLE = "all: initial; position: fixed; inset: 0; z-index: 2147483647; pointer-events: none";
const BOX_STYLE = "box-sizing: border-box; background: #6fa8dc66; outline: 2px solid #1a73e8";

const shown = new Map<string, { steps: QueryStep[]; style: string }>();
let layer: { host: HTMLElement; root: ShadowRoot; frame?: number } | undefined;

function identityOf(steps: QueryStep[]): string {
  return JSON.stringify(steps, (_, value) => value instanceof RegExp ? [`${value}`] : value);
}

function boxOver(element: Element, style: string): HTMLElement {
  const { x, y, width, height } = rectOf(element);
  const box = document.createElement("div");
  box.style.cssText = `${BOX_STYLE}; ${style}`;
  const place = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
  Object.assign(box.style, { ...place, position: "fixed", pointerEvents: "none" });
  return box;
}

function makeLayer(): NonNullable<typeof layer> {
  const host = document.createElement("tabspec-highlights");
  host.style.cssText = LAYER_STYLE;
  host.popover = "manual";
  // Closed, so that no selector finds the boxes.
  return { host, root: host.attachShadow({ mode: "closed" }) };
}

/** Goes on with each frame, since elements move, come and go. */
function draw(): void {
  if (layer?.frame) cancelAnimationFrame(layer.frame);
  if (!shown.size) return layer?.host.remove();
  layer ??= makeLayer();
  if (!layer.host.isConnected) {
    document.documentElement.append(layer.host);
    // That puts it above an open dialog.
    layer.host.showPopover?.();
  }
  const boxes = [...shown].flatMap(([identity, { steps, style }]) => {
    try {
      return queryAll(steps).map((element) => boxOver(element, style));
    } catch {
      // It starts from a handle that has gone stale.
      shown.delete(identity);
      return [];
    }
  });
  layer.root.replaceChildren(...boxes);
  layer.frame = requestAnimationFrame(draw);
}

/** @throws {Refusal} If the selector is malformed. */
export function highlight(steps: QueryStep[], style: string): void {
  queryAll(steps);
  shown.set(identityOf(steps), { steps, style });
  draw();
}

/** Without steps, all of them. */
export function hideHighlight(steps?: QueryStep[]): void {
  if (steps) shown.delete(identityOf(steps));
  else shown.clear();
  draw();
}
