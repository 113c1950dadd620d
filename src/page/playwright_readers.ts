/** The readers that refuse in Playwright what ours make the best of. */
import { preview } from "./dom.ts";
import { Refusal } from "./outcome.ts";
import { probes } from "./probes.ts";
import type { Reader } from "./readers.ts";

export const PLAYWRIGHT_READERS: Partial<Record<Reader, (element: Element) => string | boolean>> = {
  innerText(element) {
    if (element.namespaceURI === "http://www.w3.org/1999/xhtml") return (element as HTMLElement).innerText;
    throw new Refusal(`${element.localName ? preview(element) : "it"} is not an HTML element`, "Use textContent()");
  },
  value: probes.value,
  isEditable: (element) => probes.editable(element) === "editable",
};
