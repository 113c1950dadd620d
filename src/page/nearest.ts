/** Helps to repair a selector: what was probably meant, and how to reach it. */
import { distance } from "fastest-levenshtein";
import { nameOf, withAriaCaches } from "./aria_engine.ts";
import {
  descendants,
  isDisabled,
  isFrame,
  isInteractive,
  isVisible,
  lineage,
  normalizeSpace,
  preview,
  roleOf,
  shorten,
} from "./dom.ts";
import type { Query, QueryStep } from "./protocol.ts";
import { queryAll } from "./query.ts";

const MAX_CANDIDATES = 3000;
const MAX_SHOWN = 5;
const SYNTAX_WORDS = new Set(
  "text aria xpath pierce has visible role name css contains nth data testid exact".split(" "),
);

export function ownText(element: Element): string {
  const texts = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE);
  return normalizeSpace(texts.map((node) => node.nodeValue).join(" "));
}

function pathTo(element: Element, isUsable: (id: string) => boolean): string {
  const parts: string[] = [];
  for (
    let step: Element | undefined = element;
    step;
    step = step.parentElement ?? (step.parentNode as ShadowRoot).host
  ) {
    const id = step.getAttribute("id");
    if (id && step !== element && isUsable(id)) return [`#${CSS.escape(id)}`, ...parts].join(" > ");
    const { localName } = step;
    const twins = [...step.parentNode!.children].filter((sibling) => sibling.localName === localName);
    parts.unshift(twins.length > 1 ? `${localName}:nth-of-type(${twins.indexOf(step) + 1})` : localName);
    if (step === document.body) break;
  }
  return parts.join(" > ");
}

export function matchesOf(selector: string): Element[] {
  try {
    return queryAll([{ by: "selector", selector }]);
  } catch {
    return [];
  }
}

function singleQuoted(text: string): string {
  return `'${text.replace(/['\\]/g, "\\$&")}'`;
}

export function attributeSelector(element: Element, name: string, tag = ""): string | undefined {
  const value = element.getAttribute(name);
  return value ? `${tag}[${name}=${singleQuoted(value)}]` : undefined;
}

/** @param isUsable Whether the path may start from this id. */
export function selectorByPlace(element: Element, isUsable = (_id: string) => true): string {
  const path = pathTo(element, isUsable);
  const index = matchesOf(path).indexOf(element);
  return index > 0 ? `${path} >> nth=${index}` : path;
}

/**
 * A selector that has been seen to take `element` as its first match.
 *
 * @param isPlain It is for Playwright's dialect, which lacks our own forms.
 */
export function selectorFor(element: Element, isPlain = false): string {
  const [id, name, text] = [element.getAttribute("id"), nameOf(element), ownText(element)];
  const candidates = [
    id && `#${CSS.escape(id)}`,
    attributeSelector(element, "data-testid"),
    ...!name || name.length > 60
      ? []
      : isPlain
      ? [`role=${roleOf(element)}[name=${singleQuoted(name)}]`]
      : [`aria/${name}`, `aria/${name}[role=${roleOf(element)}]`],
    text && text.length <= 60 && (isPlain ? `text=${singleQuoted(text)}` : `text/${text}`),
    attributeSelector(element, "name", element.localName),
    element.classList[0] && `${element.localName}.${CSS.escape(element.classList[0])}`,
  ];
  for (const selector of candidates) {
    const matches = selector ? matchesOf(selector) : [];
    if (selector && matches.length === 1 && matches[0] === element) return selector;
  }
  return selectorByPlace(element);
}

export function describeWithSelector(element: Element, query?: Query): string {
  const label = shorten(nameOf(element, true) || normalizeSpace(element.textContent ?? ""), 60);
  const states = [!isVisible(element) && "hidden", isDisabled(element) && "disabled"].filter(Boolean).join(", ");
  const what = [roleOf(element) ?? element.localName, label && JSON.stringify(label), states && `(${states})`];
  return `${what.filter(Boolean).join(" ")}: ${JSON.stringify(selectorFor(element, query?.isLenient))}`;
}

function wordsOf(text: string): string[] {
  return text.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
}

function wantedWords(steps: QueryStep[]): string[] {
  const texts = steps.map((step) => {
    if (step.by === "selector") return step.selector.replace(/\b(label|placeholder|alt|title)\//g, "");
    if (step.by === "role") return `${step.role} ${step.options.name ?? ""}`;
    if (step.by === "filter") return `${step.options.hasText ?? ""}`;
    return "text" in step ? `${step.text}` : "";
  });
  return wordsOf(texts.join(" ")).filter((word) => !SYNTAX_WORDS.has(word));
}

function likeness(wanted: string, word: string): number {
  if (wanted === word) return 1;
  const score = 1 - distance(wanted, word) / Math.max(wanted.length, word.length);
  const isPart = Math.min(wanted.length, word.length) >= 3 && (word.includes(wanted) || wanted.includes(word));
  return isPart ? Math.max(score, 0.7) : score >= 0.5 ? score : 0;
}

function scoreOf(element: Element, wanted: string[]): number {
  const attributes = ["id", "class", "name", "data-testid", "placeholder"].map((name) => element.getAttribute(name));
  const own = wordsOf([nameOf(element), ownText(element), ...attributes].join(" ")).slice(0, 40);
  const kind = [element.localName, roleOf(element), element.getAttribute("type")];
  const best = (word: string) => Math.max(kind.includes(word) ? 0.4 : 0, ...own.map((other) => likeness(word, other)));
  // Joined, "Log in" is close to "login".
  const joined = likeness(wanted.join(""), wordsOf(nameOf(element) || ownText(element)).join("").slice(0, 80));
  return wanted.reduce((sum, word) => sum + best(word), joined) + (isInteractive(element) ? 0.25 : 0);
}

function nearestTo(steps: QueryStep[]): Element[] {
  const wanted = wantedWords(steps);
  return withAriaCaches(() =>
    descendants(document.body ?? document)
      .filter((element) =>
        isInteractive(element) || element.matches("[id], [data-testid], [alt], [title]") || element.classList.length ||
        ownText(element)
      )
      .slice(0, MAX_CANDIDATES)
      .filter(isVisible)
      .map((element) => ({ element, score: scoreOf(element, wanted) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, MAX_SHOWN)
      .map(({ element }) => element)
  );
}

export function whyHidden(element: Element): string {
  const ancestors = [...lineage(element)];
  const undisplayed = ancestors.findLast((ancestor) => getComputedStyle(ancestor).display === "none");
  if (undisplayed) {
    return undisplayed === element ? "display: none" : `inside ${preview(undisplayed)}, which has display: none`;
  }
  if (ancestors.slice(1).some((ancestor) => ancestor.matches("details:not([open])"))) {
    return "inside a closed <details>";
  }
  return getComputedStyle(element).visibility === "visible" ? "it has no size" : "visibility: hidden";
}

export function howToReveal(element: Element): string {
  const select = element.localName === "option" && element.closest("select");
  return select ? `Use tab.select(${JSON.stringify(selectorFor(select))}, value)` : "Do what reveals it first";
}

/** A closer look at a query that did not lead anywhere. */
export function diagnose(query: Query): { reason?: string; nearest: string[]; next?: string } {
  const describe = (element: Element) => describeWithSelector(element, query);
  const matches = queryAll(query.steps);
  if (matches.length) {
    const others = isVisible(matches[0]!) ? [] : matches.filter(isVisible).slice(0, MAX_SHOWN);
    const next = others.length ? "The first match is hidden. Use the selector of a visible one" : undefined;
    return { nearest: others.map(describe), next };
  }
  const nearest = nearestTo(query.steps).map(describe);
  const hidden = queryAll(query.steps, true).find((element) => !isVisible(element));
  if (hidden) {
    return {
      reason: `it matches only ${preview(hidden)}, which is hidden (${whyHidden(hidden)})`,
      nearest,
      next: howToReveal(hidden),
    };
  }
  const frames = descendants(document).some(isFrame)
    ? ". If it is in a frame, go through await tab.frame(selector)"
    : "";
  const advice = nearest.length ? "Use one of the selectors above, or" : "Check that this is the right page, or";
  return { nearest, next: `${advice} display(await tab.ariaSnapshot()) to see what is there${frames}` };
}
