/** Shows trusted input to the guard. It runs at the start of a document, so that it hears before the page does. */
import { type Guard, GUARD_GLOBAL, GUARDED_EVENTS } from "./protocol.ts";

function consultGuard(event: Event): void {
  const guard = Reflect.get(self, GUARD_GLOBAL) as Guard | undefined;
  // The page's own synthetic events are not ours to judge.
  if (!event.isTrusted || !guard?.(event.type, event.composedPath())) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export default function listen(): void {
  for (const type of Object.values(GUARDED_EVENTS).flat()) addEventListener(type, consultGuard, true);
}
