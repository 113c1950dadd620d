/** For the report, which runs it over a page state to name the element that a reader picked. */
import { preview } from "./dom.ts";
import { selectorFor } from "./nearest.ts";
import { stableSelectors } from "./stable_selector.ts";

export default (element: Element) => ({
  tag: preview(element),
  script: stableSelectors(element).best,
  playwright: selectorFor(element, true),
});
