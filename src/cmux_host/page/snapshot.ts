import { isVisible, nameOf, pathOf, roleOf, squeeze, textOf } from "./elements.ts";

const INTERACTIVE_ROLES = (
  "button link textbox checkbox radio combobox listbox menuitem menuitemcheckbox menuitemradio option searchbox " +
  "slider spinbutton switch tab treeitem"
).split(" ");
const CONTENT_ROLES = "heading cell gridcell columnheader rowheader listitem article region main navigation".split(" ");

export interface SnapshotOptions {
  interactive: boolean;
  /** In DOM levels. */
  maxDepth: number;
  selector?: string;
  namesByLabel?: boolean;
}

function listEntries(document: Document, { interactive, maxDepth, selector, namesByLabel }: SnapshotOptions) {
  const roles = interactive ? INTERACTIVE_ROLES : [...INTERACTIVE_ROLES, ...CONTENT_ROLES];
  const entries = new Map<string, { selector: string; role: string; name: string; depth: number }>();
  function visit(element: Element, depth: number): void {
    if (depth > maxDepth) return;
    const role = roleOf(element);
    if (role && roles.includes(role) && isVisible(element, 0.01)) {
      const selector = pathOf(element);
      if (!entries.has(selector)) entries.set(selector, { selector, role, name: nameOf(element, namesByLabel), depth });
    }
    for (const child of element.children) visit(child, depth + 1);
  }
  visit((selector && document.querySelector(selector)) || document.body || document.documentElement, 0);
  return [...entries.values()];
}

export function snapshot(document: Document, options: SnapshotOptions) {
  const page = {
    title: squeeze(document.title),
    url: location.href,
    ready_state: document.readyState,
    text: document.body ? textOf(document.body) : "",
    html: document.documentElement.outerHTML,
  };
  return { page, entries: listEntries(document, options) };
}

/** What cmux adds to the error for a missing element. */
export function diagnose(document: Document, selector: string) {
  const matches = [...document.querySelectorAll(selector)];
  const entries = listEntries(document, { interactive: true, maxDepth: 12 }).slice(0, 12);
  return {
    match_count: matches.length,
    visible_match_count: matches.filter((element) => isVisible(element)).length,
    sample: matches.slice(0, 6).map((element) => ({ tag: element.localName, text: nameOf(element) })),
    snapshot_excerpt: entries.map(({ role, name }) => `- ${role} "${name}"`).join("\n"),
    body_excerpt: squeeze(document.body?.innerText).slice(0, 400),
    title: document.title,
    url: location.href,
  };
}

/** What a screenshot is checked against: where the page is scrolled to, and the text at some points of the viewport. */
export function sample(document: Document): string {
  const fractions = [0.02, 0.25, 0.5, 0.75];
  const texts = fractions.flatMap((x) =>
    fractions.map((y) => document.elementFromPoint(x * innerWidth, y * innerHeight)?.firstChild?.nodeValue)
  );
  return JSON.stringify([scrollX, scrollY, texts]);
}
