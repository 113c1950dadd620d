/** The `aria/` selector, and accessible names in general. */
import { beginAriaCaches, endAriaCaches, getElementAccessibleName } from "ivya/utils";
import { closest, descendants, isInteractive, isVisible, lineage, normalizeSpace, roleOf } from "./dom.ts";
import { Refusal } from "./outcome.ts";

export function withAriaCaches<T>(work: () => T): T {
  beginAriaCaches();
  try {
    return work();
  } finally {
    endAriaCaches();
  }
}

export function nameOf(element: Element, includeHidden = false): string {
  return normalizeSpace(getElementAccessibleName(element, includeHidden));
}

function parse(body: string): { name: string; role?: string } {
  const wanted: { name: string; role?: string } = { name: "" };
  const rest = body.replace(/\[\s*(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([\w-]+))\s*\]/g, (_, key: string, ...values) => {
    if (key !== "name" && key !== "role") {
      throw new Refusal(`an aria selector has no attribute "${key}"`, 'Write aria/Name or aria/Name[role="button"]');
    }
    wanted[key] = values.slice(0, 3).find((value) => value !== undefined);
    return "";
  });
  return { ...wanted, name: normalizeSpace(wanted.name || rest) };
}

function words(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
}

/** Elements by accessible name. Case and punctuation are ignored only when there is no exact match. */
export function queryAria(root: Node, body: string, includeHidden: boolean): Element[] {
  const { name, role } = parse(body);
  const wantedWords = words(name);
  return withAriaCaches(() => {
    const named = descendants(root)
      .filter((element) => !role || roleOf(element) === role)
      .map((element) => ({ element, name: nameOf(element, includeHidden) }))
      .filter((entry) => entry.name || !name);

    const tests: ((candidate: string) => boolean)[] = [(candidate) => !name || candidate === name];
    if (wantedWords) tests.push((candidate) => words(candidate) === wantedWords);
    const isExposed = (element: Element) =>
      includeHidden || name !== "" ||
      (isVisible(element) && !closest(element, (ancestor) => ancestor.getAttribute("aria-hidden") === "true"));

    for (const test of tests) {
      const matches = named.filter((entry) => test(entry.name)).map(({ element }) => element).filter(isExposed);
      if (matches.length) return name ? preferControls(matches) : matches;
    }
    return [];
  });
}

/** Drops wrappers and decoration that merely share a control's name, and puts controls first. */
function preferControls(matches: Element[]): Element[] {
  const controls = new Set(matches.filter(isInteractive));
  const redundant = new Set<Element>();
  for (const match of matches) {
    for (const ancestor of lineage(match)) {
      if (ancestor !== match) redundant.add(controls.has(ancestor) && !controls.has(match) ? match : ancestor);
    }
  }
  const kept = matches.filter((match) => !redundant.has(match));
  return [...kept.filter((match) => controls.has(match)), ...kept.filter((match) => !controls.has(match))];
}
