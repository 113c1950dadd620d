/** Passes nodes between the page's world and ours, which share the DOM and nothing else. */

const { apply } = Reflect;
const { composedPath } = Event.prototype;

export function offer(node: Node, type: string, token = 0): void {
  // An event reaches the window only from inside the document, and a related target only from outside a shadow root.
  const isInside = node.getRootNode({ composed: true }) === document;
  const event = new UIEvent(type, { composed: true, detail: token });
  if (isInside) node.dispatchEvent(event);
  else self.dispatchEvent(new FocusEvent(type, { detail: token, relatedTarget: node }));
}

export function offered(event: Event): Node {
  return ((event as FocusEvent).relatedTarget ?? apply(composedPath, event, [])[0]) as Node;
}
