/** Calls `act` when the page's handlers have all had `event` and none has cancelled it. */
export function beforeDefault(event: Event, act: () => void): void {
  const path = event.composedPath();
  const atEnd = (seen: Event) => {
    const isLast = seen.cancelBubble || !seen.bubbles || seen.currentTarget === path[path.length - 1];
    if (seen !== event || !isLast || seen.defaultPrevented) return;
    act();
  };
  for (const node of path) node.addEventListener(event.type, atEnd, { once: true });
}
