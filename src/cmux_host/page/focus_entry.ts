import { listenForGood } from "./lasting_listener.ts";

/**
 * Makes a page without focus behave as in the app. WebKitGTK would still send it focus events, and Chromium's shown
 * pages always have focus, so there the engine marks them with a media feature that WebKit lacks.
 */
export default function imitateLackOfFocus(engine: "chromium" | "webkit"): void {
  const { matches } = Element.prototype;
  const probe = document.createElement("p");
  const match = matchMedia.bind(globalThis);
  const lacksFocus = engine === "webkit"
    ? () => matches.call(probe, ":window-inactive")
    : () => match("(prefers-reduced-transparency)").matches;
  listenForGood(["focus", "blur", "focusin", "focusout"], (event) => {
    if (event.isTrusted && lacksFocus()) event.stopImmediatePropagation();
  });
  if (engine === "webkit") return;
  Document.prototype.hasFocus = new Proxy(Document.prototype.hasFocus, {
    apply: (hasFocus, document) => hasFocus.call(document) && !lacksFocus(),
  });
}
