import { PARKED_POINTER } from "./protocol.ts";

/** Hides the move that brings the pointer back from where a reset has put it, which would show as a jump. */
export default function hideReturn(): void {
  if (self !== top) return;
  const hide = (event: MouseEvent) => {
    const from = [event.clientX - event.movementX, event.clientY - event.movementY];
    if (event.isTrusted && from.every((each) => Math.abs(each - PARKED_POINTER) < 1)) event.stopImmediatePropagation();
  };
  addEventListener("pointermove", hide, true);
  addEventListener("mousemove", hide, true);
}
