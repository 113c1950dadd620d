/** The refs of Playwright's snapshots for agents, which `aria-ref=` selects. Each document counts its own. */

const given = new WeakMap<Element, { ref: string; identity: string }>();
const elements = new Map<string, WeakRef<Element>>();

/** @param identity Its role and name. With another, it is another thing to the reader. */
export function ariaRefOf(element: Element, prefix: string, identity: string): string {
  if (given.get(element)?.identity !== identity) {
    given.set(element, { ref: `${prefix}e${elements.size + 1}`, identity });
    elements.set(given.get(element)!.ref, new WeakRef(element));
  }
  return given.get(element)!.ref;
}

export function elementsByAriaRef(ref: string): Element[] {
  const element = elements.get(ref)?.deref();
  return element?.isConnected ? [element] : [];
}
