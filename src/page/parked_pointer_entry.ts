import { RETURN_MARK } from "./protocol.ts";

/** Hides the move that brings the pointer back from where a reset has put it, which would show as a jump. */
export default function hideReturn(): void {
  let isReturn = false;
  const hide = (event: MouseEvent) => {
    if (!event.isTrusted) return;
    // The mouse event follows the pointer event, and has no field for the mark.
    if (event instanceof PointerEvent) isReturn = event.tangentialPressure === RETURN_MARK;
    if (isReturn) event.stopImmediatePropagation();
  };
  const listen = () => (["pointermove", "mousemove"] as const).forEach((type) => addEventListener(type, hide, true));
  listen();
  // A document that is opened anew loses its listeners.
  new MutationObserver(listen).observe(document, { childList: true });
}
