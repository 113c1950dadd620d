/** GTK's own drag follows the real pointer. So WebKit only decides when one starts, and the rest is played here. */
import { listenForGood } from "../../page/lasting_listener.ts";

/** A page gets none of these during a drag. */
const POINTER_EVENTS = ["mouse", "pointer"]
  .flatMap((kind) => ["move", "up", "over", "out", "enter", "leave"].map((type) => kind + type))
  .concat("click", "selectstart", "keydown");

function transferFrom(native: DataTransfer | null): DataTransfer {
  const transfer = new DataTransfer();
  for (const type of native?.types ?? []) if (type !== "Files") transfer.setData(type, native!.getData(type));
  // WebKit lets nobody set these on a transfer that a script has made.
  return Object.defineProperties(transfer, {
    effectAllowed: { value: "uninitialized", writable: true },
    dropEffect: { value: "none", writable: true },
  });
}

function elementAt({ clientX, clientY }: MouseEvent): Element | null {
  let element = document.elementFromPoint(clientX, clientY);
  for (let inner; (inner = element?.shadowRoot?.elementFromPoint(clientX, clientY)) && inner !== element;) {
    element = inner;
  }
  return element;
}

/** @returns What takes the pointer's events until the drag is over, unless the page has refused it. */
function startDrag(start: DragEvent, onEnd: () => void): ((event: Event) => void) | undefined {
  const source = start.composedPath()[0]!;
  const dataTransfer = transferFrom(start.dataTransfer);
  let pointer: MouseEvent = start;
  let over: Element | null = null;
  let isOver = false;
  /** @returns Whether the page cancelled it. */
  const fire = (target: EventTarget | null, type: string, relatedTarget: Element | null = null) => {
    const { clientX, clientY, screenX, screenY, altKey, ctrlKey, metaKey, shiftKey, buttons } = pointer;
    const state = { clientX, clientY, screenX, screenY, altKey, ctrlKey, metaKey, shiftKey, buttons, relatedTarget };
    const cancelable = type !== "dragleave" && type !== "dragend";
    const event = new DragEvent(type, {
      ...state,
      dataTransfer,
      view: self,
      bubbles: true,
      composed: true,
      cancelable,
    });
    return target?.dispatchEvent(event) === false;
  };
  const move = () => {
    fire(source, "drag");
    const [left, entered] = [over, over = elementAt(pointer)];
    if (left !== entered) {
      fire(entered, "dragenter", left);
      fire(left, "dragleave", entered);
    }
    const { effectAllowed } = dataTransfer;
    dataTransfer.dropEffect = (["none", "copy", "link"] as const).find((it) => effectAllowed.startsWith(it)) ?? "move";
    const isTaken = fire(over, "dragover");
    const isAllowed = ["all", "uninitialized"].includes(effectAllowed) ||
      effectAllowed.toLowerCase().includes(dataTransfer.dropEffect);
    if (!isTaken || !isAllowed) dataTransfer.dropEffect = "none";
  };
  const end = () => {
    isOver = true;
    fire(over, dataTransfer.dropEffect === "none" ? "dragleave" : "drop");
    fire(source, "dragend");
  };

  if (fire(source, "dragstart")) return undefined;
  return (event) => {
    event.stopImmediatePropagation();
    event.preventDefault();
    // The click that follows the release is part of the drag too.
    if (event.type === "mouseup") setTimeout(onEnd);
    if (isOver) return;
    if (event instanceof KeyboardEvent && event.key === "Escape") {
      dataTransfer.dropEffect = "none";
      end();
    } else if (event.type === "pointermove" || event.type === "pointerup") {
      pointer = event as PointerEvent;
      move();
      if (event.type === "pointerup") end();
    }
  };
}

export function imitateDragging(): void {
  let take: ((event: Event) => void) | undefined;
  listenForGood(["pointerdown"], (event) => event.isTrusted && (take = undefined));
  listenForGood(POINTER_EVENTS, (event) => event.isTrusted && take?.(event));
  listenForGood(["dragstart"], (event: DragEvent) => {
    if (!event.isTrusted) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    const started = take = startDrag(event, () => take === started && (take = undefined));
  });
}
