/** HTML drag and drop. */
import type { MouseInput } from "../input_events.ts";
import { fire } from "./events.ts";
import { mouseInit } from "./mouse_events.ts";
import { type Hit, hitsAt } from "./routing.ts";
import { isTag, isTextField, lineage, viewOf } from "./tree.ts";

interface Drag {
  source: Hit;
  data: DataTransfer;
  over?: Hit;
  isAccepted?: boolean;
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
  await fireDrag("drag", atSource(drag, hits), input, drag);
  if (hit.element !== before?.element) {
    await fireDrag("dragenter", hit, input, drag, before?.element);
    const isSameDocument = before?.element.ownerDocument === hit.element.ownerDocument;
    const at = isSameDocument ? hit : before;
    if (before) await fireDrag("dragleave", { ...at!, element: before.element }, input, drag, hit.element);
  }
  drag.isAccepted = !await fireDrag("dragover", hit, input, drag);
}

export async function drop(input: MouseInput): Promise<void> {
  const drag = current!;
  try {
    // The last move may have been the one that began the drag.
    if (!drag.over) await dragTo(input);
  } finally {
    current = undefined;
  }
  await fireDrag(drag.isAccepted ? "drop" : "dragleave", drag.over!, input, drag);
  await fireDrag("dragend", atSource(drag, [drag.over!]), input, drag);
}
