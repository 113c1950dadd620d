/** Where Playwright's selectors have moved on since `ivya` was made from them. */
import { getByRoleSelector, type Ivya } from "ivya";
import { getElementAccessibleDescription } from "ivya/utils";
import { nameOf } from "./aria_engine.ts";
import { isAriaDisabled, isElement, normalizeSpace } from "./dom.ts";
import type { RoleOptions, TextPattern } from "./protocol.ts";

/** A {@link TextPattern} that survives JSON. */
type Wanted = { text: string; exact: boolean } | { source: string; flags: string };

interface RoleFilter {
  name?: Wanted;
  description?: Wanted;
  disabled?: boolean;
  includeHidden: boolean;
}

interface ElementText {
  full: string;
  normalized: string;
  /** The runs of text that are the element's own. */
  immediate: string[];
}

function toWanted(pattern: TextPattern, exact: boolean): Wanted {
  return typeof pattern === "string" ? { text: pattern, exact } : { source: pattern.source, flags: pattern.flags };
}

function fits(found: string, wanted: Wanted, tidy = (text: string) => text): boolean {
  if ("source" in wanted) return new RegExp(wanted.source, wanted.flags).test(tidy(found));
  const [whole, part] = [tidy(found), tidy(wanted.text)];
  return wanted.exact ? whole === part : whole.toLowerCase().includes(part.toLowerCase());
}

/** The engine's parser does not know the flag `v`. */
export function isBeyondEngine(pattern: TextPattern | undefined): pattern is RegExp {
  return pattern instanceof RegExp && pattern.flags.includes("v");
}

export function compileRole(role: string, { description, ...options }: RoleOptions): string[] {
  const { name, disabled, exact = false, includeHidden = false } = options;
  const own = {
    ...isBeyondEngine(name) && { name: toWanted(name, exact) },
    ...description !== undefined && { description: toWanted(description, exact) },
    // The engine misses that an <optgroup> disables its options.
    ...role === "option" && disabled !== undefined && { disabled },
  };
  const taken = Object.keys(own);
  const rest = Object.fromEntries(Object.entries(options).filter(([key]) => !taken.includes(key)));
  const filter: RoleFilter = { ...own, includeHidden };
  return [getByRoleSelector(role, { ...rest, exact }), ...taken.length ? [`own-role=${JSON.stringify(filter)}`] : []];
}

function passes(element: Element, { name, description, disabled, includeHidden }: RoleFilter): boolean {
  return (!name || fits(nameOf(element, includeHidden), name, normalizeSpace)) &&
    (!description || fits(getElementAccessibleDescription(element, includeHidden), description, normalizeSpace)) &&
    (disabled === undefined || isAriaDisabled(element) === disabled);
}

/** For the elements in which any of these attributes matches. */
export function compileAttributes(names: string[], pattern: TextPattern, exact: boolean): string {
  return `own-attributes=${JSON.stringify({ names, wanted: toWanted(pattern, exact) })}`;
}

function queryAttributes(engine: Ivya, root: Node, { names, wanted }: { names: string[]; wanted: Wanted }): Element[] {
  const bearers = engine.parseSelector(names.map((name) => `[${CSS.escape(name)}]`).join(", "));
  return engine.querySelectorAll(bearers, root).filter((element) =>
    names.some((name) => element.hasAttribute(name) && fits(element.getAttribute(name)!, wanted))
  );
}

/** A comment does not end a run. */
function runsOfText(parent: Node): string[] {
  const runs = [""];
  for (const child of parent.childNodes) {
    if (child.nodeType === Node.TEXT_NODE) runs[runs.length - 1] += child.nodeValue!;
    else if (child.nodeType !== Node.COMMENT_NODE) runs.push("");
  }
  return runs.filter(Boolean);
}

/** The engine puts each text that it works out here before it uses it, which is our chance to correct it. */
class CorrectedTexts extends Map<Node, ElementText> {
  override set(node: Node, text: ElementText): this {
    if (node instanceof HTMLInputElement && node.type === "reset") {
      Object.assign(text, { full: node.value, normalized: normalizeSpace(node.value), immediate: [node.value] });
    } else if (text.immediate.length > 1) text.immediate = runsOfText(node);
    return super.set(node, text);
  }
}

export function fillGaps(engine: Ivya): void {
  Object.assign(engine._evaluator, { _cacheText: new CorrectedTexts() });
  engine._engines
    .set("own-role", {
      queryAll: (root, body: string) => isElement(root) && passes(root, JSON.parse(body)) ? [root] : [],
    })
    .set("own-attributes", { queryAll: (root, body: string) => queryAttributes(engine, root, JSON.parse(body)) });
}
