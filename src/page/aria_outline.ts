/**
 * The accessibility tree as Playwright's snapshots have it, as plain data.
 * Not `generateAriaTree` of `ivya/aria`: that gives a password in the clear, and does not know `aria-invalid`.
 */
import { getAriaLevel, getAriaRole } from "ivya/utils";
import { distill } from "./aria_distill.ts";
import { nameOf, withAriaCaches } from "./aria_engine.ts";
import { ariaRefOf } from "./aria_refs.ts";
import { statesOf, valueOf } from "./aria_tree.ts";
import { isElement, isFrame, isUnrendered, isVisible, normalizeSpace, renderedChildren } from "./dom.ts";
import { keyOf } from "./nodes.ts";
import type { Outline } from "./protocol.ts";
import { boxOf } from "./readers.ts";

export interface OutlineOptions {
  /** Makes it a snapshot for an agent: of all that can be seen, with refs that start so. */
  refPrefix?: string;
  boxes?: boolean;
}

type Child = Outline | string;

function generatedText(element: Element, pseudo: "::before" | "::after"): string {
  const { content, display, visibility } = getComputedStyle(element, pseudo);
  if (display === "none" || visibility === "hidden") return "";
  // What follows a slash is meant to be read in place of the rest.
  const parts: string[] = content.match(/url\([^)]*\)|"(?:\\.|[^"\\])*"|\//g) ?? [];
  const text = parts.slice(parts.indexOf("/") + 1).filter((part) => part.startsWith('"')).map((part) =>
    part.slice(1, -1).replace(
      /\\([\da-f]{1,6}) ?|\\(.)/gi,
      (_, hex, char) => char ?? String.fromCodePoint(parseInt(hex, 16)),
    )
  ).join("");
  return text && display !== "inline" ? ` ${text} ` : text;
}

function tidy(children: Child[]): Child[] {
  const merged: Child[] = [];
  for (const child of children) {
    if (typeof child === "string" && typeof merged.at(-1) === "string") merged[merged.length - 1] += child;
    else merged.push(child);
  }
  return merged.map((child) => typeof child === "string" ? normalizeSpace(child) : child).filter(Boolean);
}

function ownedBy(element: Element): Element[] {
  const ids = element.getAttribute("aria-owns")?.split(/\s+/) ?? [];
  return ids.flatMap((id) => (element.getRootNode() as Document).getElementById(id) ?? []);
}

/** As a snapshot writes it. Undefined for a valid element. */
export function invalidityOf(element: Element): string | undefined {
  const value = element.getAttribute("aria-invalid")?.trim().toLowerCase() || "false";
  if (value === "false") return undefined;
  return value === "grammar" || value === "spelling" ? `invalid=${value}` : "invalid";
}

function nodeFor(
  element: Element,
  style: CSSStyleDeclaration,
  { refPrefix, boxes }: OutlineOptions,
): Outline | undefined {
  const isForAgent = refPrefix !== undefined;
  const role = isFrame(element) ? "iframe" : getAriaRole(element) ?? (isForAgent ? "generic" : undefined);
  if (!role || /^(none|presentation)$/.test(role) || (role === "generic" && !isForAgent)) return undefined;
  const isPlainText = element.childNodes.length === 1 && element.firstChild!.nodeType === Node.TEXT_NODE;
  if (role === "generic" && style.display === "inline" && isPlainText) return undefined;
  const name = role === "iframe" ? "" : nameOf(element) || (element.matches("input[type=file]") ? "Choose File" : "");
  const [level, placeholder] = [getAriaLevel(element), element.getAttribute("placeholder")];
  const takesInput = isForAgent && isVisible(element) && style.pointerEvents !== "none";
  const isActive = isForAgent && document.activeElement === element && document.hasFocus();
  return {
    role,
    name,
    states: [
      ...statesOf({ element, role }).filter((state) => state !== "invalid"),
      ...[invalidityOf(element) ?? []].flat(),
      ...level ? [`level=${level}`] : [],
      ...isActive ? ["active"] : [],
      ...element.getAttribute("aria-hidden") === "true" ? ["aria-hidden"] : [],
    ],
    properties: {
      url: role === "link" ? element.getAttribute("href") ?? undefined : undefined,
      placeholder: role === "textbox" && placeholder !== name ? placeholder ?? undefined : undefined,
    },
    children: [],
    ...takesInput && { ref: ariaRefOf(element, refPrefix, `${role} ${name}`), hasPointer: style.cursor === "pointer" },
    ...boxes && { box: boxOf(element) },
    ...role === "iframe" && takesInput && { frame: keyOf(element) },
  };
}

export function outlineOf(root: Element, options: OutlineOptions): Child[] {
  const seen = new Set<Node>();
  const isForAgent = options.refPrefix !== undefined;

  function visit(node: Node, into: Child[], isInShown: boolean): void {
    if (seen.has(node)) return;
    seen.add(node);
    if (node.nodeType === Node.TEXT_NODE && isInShown) into.push(node.nodeValue!);
    if (!isElement(node) || isUnrendered(node)) return;
    const style = getComputedStyle(node);
    const isExposed = style.visibility === "visible" && node.getAttribute("aria-hidden") !== "true";
    if (style.display === "none" || !(isExposed || isForAgent)) return;
    const isShown = isForAgent ? isVisible(node) || (isExposed && isInShown) : true;
    const own = isShown ? nodeFor(node, style, options) : undefined;
    const children = own?.children ?? into;
    const gap = style.display === "inline" && node.localName !== "br" ? "" : " ";

    into.push(gap, ...own ? [own] : []);
    const value = node.matches("input, textarea") ? valueOf(node) : undefined;
    if (value !== undefined) children.push(own ? value : "");
    else if (!isFrame(node)) {
      children.push(generatedText(node, "::before"));
      const hasText = isShown && !(own?.role === "textbox" && !node.matches("[contenteditable]"));
      for (const child of [...renderedChildren(node), ...ownedBy(node)]) visit(child, children, hasText);
      children.push(generatedText(node, "::after"));
    }
    into.push(gap);
    if (own) own.children = tidy(children);
    if (own?.children.length === 1 && own.children[0] === own.name) own.children = [];
  }
  const top: Child[] = [];
  withAriaCaches(() => visit(root, top, true));
  return isForAgent ? distill(tidy(top)) : tidy(top);
}
