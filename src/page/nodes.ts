/** The elements of this document that the tab can name: handles by key, refs by number. */
import { Refusal } from "./outcome.ts";

// Keys of an earlier document must not name elements of this one. Not Math.random, which a run may have seeded.
const documentKey = crypto.getRandomValues(new Uint32Array(2)).join("x");

const byKey = new Map<string, WeakRef<Element>>();
const keys = new WeakMap<Element, string>();
const byRef = new Map<number, WeakRef<Element>>();
const refs = new WeakMap<Element, number>();

export function keyOf(element: Element): string {
  let key = keys.get(element);
  if (!key) {
    keys.set(element, key = `${documentKey}n${byKey.size}`);
    byKey.set(key, new WeakRef(element));
  }
  return key;
}

export function isOfThisDocument(key: string): boolean {
  return byKey.has(key);
}

function live(held: WeakRef<Element> | undefined, name: string, next: string): Element {
  const element = held?.deref();
  if (element?.isConnected) return element;
  throw new Refusal(`${name} is stale: ${held ? "its element has left the page" : "the page has navigated"}`, next);
}

export function elementByKey(key: string): Element {
  return live(byKey.get(key), "the handle", "Find the element again, or use a selector or a locator");
}

/** Also one that has left the page, as long as something still holds it. */
export function nodeByKey(key: string): Element {
  return byKey.get(key)?.deref() ?? elementByKey(key);
}

export function elementByRef(ref: number): Element {
  return live(byRef.get(ref), `ref e${ref}`, "Call tab.observe() again for current refs, or use a selector");
}

/** Hands out refs from where the tab's count stands, since one numbering spans all documents and frames. */
export class RefCounter {
  constructor(public next: number) {}

  refOf(element: Element): number {
    let ref = refs.get(element);
    if (ref === undefined) {
      // An answer that never reached the tab may have used numbers already.
      while (byRef.has(this.next)) this.next++;
      refs.set(element, ref = this.next);
      byRef.set(ref, new WeakRef(element));
    }
    this.next = Math.max(this.next, ref + 1);
    return ref;
  }
}
