/**
 * The accessibility tree as plain data, with Playwright's roles, for the host to hold against a template.
 * Not `generateAriaTree` of `ivya/aria`: that gives a password in the clear, and does not know `aria-invalid`.
 */
import { getAriaLevel, getAriaRole } from "ivya/utils";
import { withAriaCaches } from "./aria_engine.ts";
import { type AriaNode, buildAriaTree, statesOf, valueOf } from "./aria_tree.ts";
import { normalizeSpace } from "./dom.ts";

export interface Outline {
  role: string;
  name: string;
  /** As in `checked`, `pressed=mixed` and `level=2`. */
  states: string[];
  properties: Record<string, string | undefined>;
  children: (Outline | string)[];
}

function convertAll(nodes: (AriaNode | string)[]): (Outline | string)[] {
  const merged: (Outline | string)[] = [];
  for (const node of nodes.flatMap(convert)) {
    if (typeof node === "string" && typeof merged.at(-1) === "string") merged[merged.length - 1] += ` ${node}`;
    else if (node) merged.push(node);
  }
  return merged;
}

function convert(node: AriaNode | string): (Outline | string)[] {
  if (typeof node === "string") return [node];
  const { element, name } = node;
  const isField = element.matches("input, textarea, [contenteditable]");
  const value = isField ? valueOf(element) : undefined;
  const children = convertAll(value === undefined ? node.children : [normalizeSpace(value)]);
  // Our own tree also has the roles that a user would perceive.
  const role = node.role === "iframe" ? node.role : getAriaRole(element);
  if (role !== node.role || role === "generic") return children;
  const [level, placeholder] = [getAriaLevel(element), element.getAttribute("placeholder")];
  return [{
    role,
    name,
    states: [...statesOf(node), ...level ? [`level=${level}`] : []],
    properties: {
      url: role === "link" ? element.getAttribute("href") ?? undefined : undefined,
      placeholder: role === "textbox" && placeholder !== name ? placeholder ?? undefined : undefined,
    },
    children: children.length === 1 && children[0] === name ? [] : children,
  }];
}

export function outlineOf(root: Element): (Outline | string)[] {
  return withAriaCaches(() => convertAll(buildAriaTree(root, false)));
}
