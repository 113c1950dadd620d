/** Selectors to keep in a spec, in place of a ref. */
import { nameOf } from "./aria_engine.ts";
import { isInteractive, lineage, normalizeSpace, roleOf } from "./dom.ts";
import { attributeSelector, matchesOf, ownText, selectorByPlace } from "./nearest.ts";
import { shownText } from "./text_engine.ts";

const MAX_TEXT_CHARS = 80;
const MAX_ANCESTORS = 12;
/** Hashes, UUIDs and long numbers. */
const RANDOM = /\d{3}|\d[a-z]+\d|(?<![a-z])(?=[a-f]*\d)[\da-f]{6,}(?![a-z])/i;
/** What frameworks make up anew for each build or page load: `:r1:`, `mui-12`, `css-1x9fq2`, `input7`. */
const COUNTED = /[:«]|^_r_|\d$|[-_]\d+[-_]|^(?:css|sc|jsx|svelte|radix|headlessui)-|__(?=\w*[A-Z\d])[\w-]{5}$/;
const STATE = /active|selected|hover|focus|open|checked|current|dirty|valid|touched|changed|highlight|visible|hidden/i;
/** Roles that the user knows a part of the page by. */
const REGION = /^((alert)?dialog|form|navigation|region|group|tabpanel|menu|toolbar|table|search|banner|main)$/;
/** The glyphs of icon fonts, which count in a name. */
const ICONS = /\p{Co}/u;

export interface StableSelectors {
  /** By what the element is or says, where that tells it from all others. */
  best: string;
  /** By its place alone. It holds none of the page's text. */
  byPlace: string;
}

function isLasting(word: string): boolean {
  return !RANDOM.test(word) && !COUNTED.test(word);
}

function isShort(text: string): boolean {
  return text !== "" && text.length <= MAX_TEXT_CHARS;
}

/** The ways to ask for `text`, the most lasting first: without a count such as that of "Issues 2", in part, whole. */
function wordings(text: string): { text: string; exact: boolean }[] {
  const words = text.split(ICONS).map(normalizeSpace).reduce((a, b) => b.length > a.length ? b : a);
  const uncounted = words.replace(/^\d+ (?=\p{L})|(?<=\p{L}) [(#]?\d+\)?$/u, "");
  const parts = [...new Set([uncounted, words])].map((part) => part.slice(0, MAX_TEXT_CHARS).trim()).filter(Boolean);
  return [...parts.map((text) => ({ text, exact: false })), ...isShort(text) ? [{ text, exact: true }] : []];
}

function byText(form: string, given: string | null | undefined): string[] {
  return wordings(normalizeSpace(given ?? "")).map(({ text, exact }) =>
    `${form}/${exact ? JSON.stringify(text) : text}`
  );
}

function byRole(element: Element): string[] {
  const role = roleOf(element);
  return (role ? wordings(nameOf(element)) : [])
    .map(({ text, exact }) => `role/${role}[name=${JSON.stringify(text)}]${exact ? "[exact]" : ""}`);
}

function byTestId(element: Element): string[] {
  const id = element.getAttribute("data-testid");
  return id && !RANDOM.test(id) ? [`testid/${id}`] : [];
}

function byId({ id }: Element): string[] {
  return typeof id === "string" && id && isLasting(id) ? [`#${CSS.escape(id)}`] : [];
}

function byClass(element: Element): string[] {
  return [...element.classList].filter((each) => isLasting(each) && !STATE.test(each)).slice(0, 2)
    .map((each) => `${element.localName}.${CSS.escape(each)}`);
}

function byAttributes(element: Element): string[] {
  const data = element.getAttributeNames().filter((name) => /^data-[a-z-]+$/.test(name) && !/state|index/.test(name));
  return ["name", "href", ...data.slice(0, 6)].flatMap((name) => {
    const value = element.getAttribute(name) ?? "";
    const isTelling = isShort(value) && !/^(true|false|#)$/.test(value) && !value.includes("//") && isLasting(value);
    return isTelling && attributeSelector(element, name, element.localName) || [];
  });
}

/** What a user would call it by. */
function byWords(element: Element): string[] {
  const labels = "labels" in element ? element.labels as NodeListOf<HTMLLabelElement> | null : null;
  const label = byText("label", element.getAttribute("aria-label") ?? (labels?.length ? nameOf(element) : ""));
  const isField = element.matches("input:not([type=checkbox], [type=radio]), select, textarea");
  const text = roleOf(element) && isInteractive(element) ? "" : normalizeSpace(shownText(element));
  return [
    ...isField ? [...label, ...byRole(element)] : [...byRole(element), ...label],
    ...isShort(text) ? [`text/${text}`] : [],
    ...["placeholder", "alt", "title"].flatMap((name) => byText(name, element.getAttribute(name))),
    // `text/` finds the innermost element, which may be inside this one.
    ...isShort(text) && !ownText(element)
      ? byClass(element).flatMap((css) =>
        [`:has-text(${JSON.stringify(text)})`, `:has(:text-is(${JSON.stringify(text)}))`].map((test) => css + test)
      )
      : [],
  ];
}

function isControl(element: Element): boolean {
  if (isInteractive(element) || /pointer|move|grab/.test(getComputedStyle(element).cursor)) return true;
  // A listener cannot be seen from here. Words with no figure in them are seldom a result that is there to be read.
  return !roleOf(element) && !/\d/.test(element.textContent ?? "");
}

/** Ways to name a container, such as a dialog by its title or a row by the text of its first cell. */
function scopes(container: Element, inner: Element): string[] {
  const role = roleOf(container) ?? "";
  const named = [...byTestId(container), ...REGION.test(role) ? [...byRole(container), `role/${role}`] : []];
  const texts = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  for (let node; (node = texts.nextNode());) {
    const text = normalizeSpace(node.nodeValue ?? "");
    if (!isShort(text) || inner.contains(node) || RANDOM.test(text)) continue;
    return [...named, ...byId(container), `${container.localName}:has-text(${JSON.stringify(text)})`];
  }
  return [...named, ...byId(container)];
}

function* inContainers(element: Element, own: string[]): Generator<string> {
  if (!own.length) return;
  for (const container of [...lineage(element)].slice(1, 1 + MAX_ANCESTORS)) {
    if (container === document.body) return;
    for (const scope of scopes(container, element)) for (const inner of own) yield `${scope} >> ${inner}`;
  }
}

/** @param matching Those of some selectors that match the element, if not it alone. */
function* candidates(element: Element, matching: (selectors: string[]) => string[]): Generator<string> {
  yield* byTestId(element);
  const [role, words] = [roleOf(element), byWords(element)];
  const markup = [...byId(element), ...byAttributes(element), ...byClass(element)];
  // Content is there to be read, so its words are what may change.
  if (!isControl(element)) yield* [...role ? [`role/${role}`] : [], ...markup];
  yield* words;
  const near = matching([...byTestId(element), ...words]).slice(0, 3);
  yield* near.filter((each) => !each.startsWith("role/")).map((each) => `${each} >> visible=true`);
  yield* inContainers(element, near);
  yield* markup;
  yield* inContainers(element, matching([...role ? [`role/${role}`] : [], ...markup.slice(0, 2), element.localName]));
  for (const each of near) yield `${each} >> nth=${matchesOf(each).indexOf(element)}`;
}

/** Each has been seen to match `element`, and nothing else. */
export function stableSelectors(element: Element): StableSelectors {
  const byPlace = selectorByPlace(element, isLasting);
  const matching = (selectors: string[]) => selectors.filter((each) => matchesOf(each).includes(element));
  for (const best of candidates(element, matching)) {
    const matches = matchesOf(best);
    if (matches.length === 1 && matches[0] === element) return { best, byPlace };
  }
  return { best: byPlace, byPlace };
}
