/** Built-ins as they were before the page's scripts ran, and a way to stand in for them unnoticed. */

export const { apply, construct } = Reflect;
const NativeProxy = Proxy;
const { addEventListener } = EventTarget.prototype;

let isOn = () => true;

/** While `condition` is false, this program's stand-ins only pass their calls on. */
export function actOnlyWhile(condition: () => boolean): void {
  isOn = condition;
}

export function listen<E extends Event>(
  target: EventTarget,
  type: string,
  listener: (event: E) => void,
  capture = true,
): void {
  apply(addEventListener, target, [type, listener, capture]);
}

/** For the window and its document, whose listeners `document.open()` drops. An observer outlives that. */
export function listenForGood<E extends Event>(...given: Parameters<typeof listen<E>>): void {
  listen(...given);
  new MutationObserver(() => listen(...given)).observe(document, { childList: true });
}

type Callable = (...args: never[]) => unknown;

/** Puts a proxy in place of a method. Its name, length and native look stay as they were. */
export function intercept<Owner, Name extends keyof Owner>(
  owner: Owner,
  name: Name,
  standIn: (proceed: (args?: unknown[]) => unknown, args: unknown[], self: Owner) => unknown,
): void {
  const original = owner[name] as Callable;
  if (typeof original !== "function") return;
  owner[name] = new NativeProxy(original, {
    __proto__: null,
    apply: (_, self, args) =>
      isOn() ? standIn((changed = args) => apply(original, self, changed), args, self) : apply(original, self, args),
  } as ProxyHandler<Callable>) as Owner[Name];
}

/** Our bookkeeping must never throw into the page. */
export function quietly<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** A frame's place among its parent's, which any origin can tell. It is -1 in a shadow root. */
export function placeIn(view: Window): number {
  return quietly(() => {
    for (let i = 0; view.parent[i]; i++) if (view.parent[i] === view) return i;
  }) ?? -1;
}
