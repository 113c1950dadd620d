/** HTML drag and drop. */
import { BUTTON_BITS, type MouseInput } from "../input_events.ts";
import { fire } from "./events.ts";
import { mouseInit } from "./mouse_events.ts";
import { type Hit, hitsAt } from "./routing.ts";
import { isTag, isTextField, lineage, viewOf } from "./tree.ts";

interface Drag {
  source: Hit;
  data: DataTransfer;
  over?: Hit;
  isAccepted?: boolean;
  hasJustEntered?: boolean;
}

let current: Drag | undefined;

export function isDragging(): boolean {
  return !!current;
}

export function draggableAt(element: Element): Element | undefined {
  if (!isTextField(element)) return lineage(element).find((outer) => (outer as HTMLElement).draggable);
}

function fireDrag(type: string, hit: Hit, input: MouseInput, drag: Drag, related?: Element): Promise<boolean> {
  const event = new (viewOf(hit.element).DragEvent)(type, {
    ...mouseInit(hit, input),
    cancelable: type !== "dragleave" && type !== "dragend",
    dataTransfer: drag.data,
    relatedTarget: related?.ownerDocument === hit.element.ownerDocument ? related : null,
  });
  return fire(hit.element, event);
}

/** The source, with the pointer's place in its frame. */
function atSource({ source }: Drag, hits: Hit[]): Hit {
  const here = hits.find(({ element }) => element.ownerDocument === source.element.ownerDocument);
  return { ...here ?? source, element: source.element };
}

/** @returns Whether the page let the drag begin. */
export async function startDrag(source: Hit, input: MouseInput): Promise<boolean> {
  const { element } = source;
  const drag: Drag = { source, data: new (viewOf(element).DataTransfer)() };
  const url = isTag(element, "a") ? element.href : isTag(element, "img") ? element.src : "";
  if (url) { for (const type of ["text/plain", "text/uri-list"]) drag.data.setData(type, url); }
  if (await fireDrag("dragstart", source, input, drag)) current = drag;
  return isDragging();
}

export async function dragTo(input: MouseInput): Promise<void> {
  const drag = current!;
  const hits = hitsAt(input);
  const [hit, before] = [hits.at(-1)!, drag.over];
  drag.over = hit;
  // Chromium spreads one round of drag, dragenter, dragleave and dragover over two moves.
  const isEntering = hit.element !== before?.element;
  if (isEntering || !drag.hasJustEntered) await fireDrag("drag", atSource(drag, hits), input, drag);
  drag.hasJustEntered = isEntering;
  drag.isAccepted = !await fireDrag(
    isEntering ? "dragenter" : "dragover",
    hit,
    input,
    drag,
    isEntering ? before?.element : undefined,
  );
  if (!isEntering || !before) return;
  const at = before.element.ownerDocument === hit.element.ownerDocument ? hit : before;
  await fireDrag("dragleave", { ...at, element: before.element }, input, drag, hit.element);
}

export async function drop(input: MouseInput): Promise<void> {
  const drag = current!;
  const { over } = drag;
  current = undefined;
  if (over) await fireDrag(drag.isAccepted ? "drop" : "dragleave", over, { ...input, buttons: BUTTON_BITS.left }, drag);
  await fireDrag("dragend", atSource(drag, over ? [over] : []), input, drag);
}
