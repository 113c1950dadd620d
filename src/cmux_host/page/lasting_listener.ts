/** Hears the window's events before the page does, also after `document.open()` has removed all listeners. */
export function listenForGood<E extends Event>(types: string[], listener: (event: E) => void): void {
  const add = addEventListener.bind(globalThis);
  const listen = () => types.forEach((type) => add(type, listener as EventListener, true));
  listen();
  new MutationObserver(listen).observe(document, { childList: true });
}
