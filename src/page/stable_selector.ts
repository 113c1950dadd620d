/** Selectors to keep in a spec, in place of a ref. */
import { nameOf } from "./aria_engine.ts";
import { isInteractive, lineage, normalizeSpace, roleOf } from "./dom.ts";
import { attributeSelector, matchesOf, ownText, selectorByPlace } from "./nearest.ts";

const MAX_TEXT_CHARS = 80;
const MAX_ANCESTORS = 8;
/** What frameworks make up anew for each build or page load: `:r1:`, `mui-12`, `css-1x9fq2`. */
const GENERATED = /[:«]|^_r_|\d{3}|[-_]\d+$|\d[a-z]+\d|^(?:css|sc|jsx|svelte|radix|headlessui)-|^ember\d/i;

export interface StableSelectors {
  /** By what the element is or says, where that tells it from all others. */
  best: string;
  /** By its place alone. It holds none of the page's text. */
  byPlace: string;
}

function isShort(text: string): boolean {
  return text !== "" && text.length <= MAX_TEXT_CHARS;
}

function identifiers(element: Element): string[] {
  const id = element.getAttribute("id");
  return [attributeSelector(element, "data-testid"), id && !GENERATED.test(id) && `#${CSS.escape(id)}`]
    .filter((selector) => typeof selector === "string");
}

function descriptions(element: Element): string[] {
  const [tag, name, text] = [element.localName, nameOf(element), ownText(element)];
  const byWords = [
    ...isShort(name) ? [`aria/${name}`, `aria/${name}[role=${roleOf(element)}]`] : [],
    ...isShort(text) ? [`text/${text}`] : [],
  ];
  const byMarkup = [
    ...["name", "placeholder", "title", "href"].flatMap((key) => attributeSelector(element, key, tag) || []),
    ...[...element.classList].filter((each) => !GENERATED.test(each)).slice(0, 2)
      .map((each) => `${tag}.${CSS.escape(each)}`),
    ...isInteractive(element) ? [] : [tag],
  ];
  // Content is there to be read, so its words are what may change.
  return isInteractive(element) ? [...byWords, ...byMarkup] : [...byMarkup, ...byWords];
}

/** Ways to name a container, such as a row by the text of its first cell. */
function scopes(container: Element, inner: Element): string[] {
  const texts = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode());) {
    const text = normalizeSpace(node.nodeValue ?? "");
    if (!isShort(text) || inner.contains(node)) continue;
    return [...identifiers(container), `${container.localName}:has-text(${JSON.stringify(text)})`];
  }
  return identifiers(container);
}

function* candidates(element: Element): Generator<string> {
  yield* identifiers(element);
  const own = descriptions(element);
  yield* own;
  for (const container of [...lineage(element)].slice(1, 1 + MAX_ANCESTORS)) {
    if (container === document.body) return;
    for (const scope of scopes(container, element)) {
      for (const inner of new Set([...own.slice(0, 2), element.localName])) yield `${scope} >> ${inner}`;
    }
  }
}

/** Each has been seen to match `element`. */
export function stableSelectors(element: Element): StableSelectors {
  const byPlace = selectorByPlace(element, (id) => !GENERATED.test(id));
  for (const best of candidates(element)) {
    const matches = matchesOf(best);
    if (matches.length === 1 && matches[0] === element) return { best, byPlace };
  }
  return { best: byPlace, byPlace };
}
