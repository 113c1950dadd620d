/** Shortens a snapshot for an agent by what tells it nothing. */
import type { Outline } from "./protocol.ts";

type Child = Outline | string;

function isBare({ role, name, states }: Outline): boolean {
  return role === "generic" && !name && !states.length;
}

/** What a reader gets from it, without spaces. */
function wordsOf(child: Child): string {
  return (typeof child === "string" ? child : child.name || child.children.map(wordsOf).join("")).replace(/\s/g, "");
}

/** The text of a wrapper that has nothing else. */
function loneText(child: Child | undefined): string | undefined {
  if (typeof child !== "object" || !isBare(child) || child.hasPointer || child.children.length !== 1) return undefined;
  return typeof child.children[0] === "string" ? child.children[0] : undefined;
}

function shorten(node: Outline, isUnderPointer: boolean): Child[] {
  const hasPointer = node.hasPointer && !isUnderPointer;
  let children = distill(node.children, isUnderPointer || !!node.hasPointer);
  const isNameless = node.role === "generic" && !node.name;
  const text = children.length === 1 ? loneText(children[0]) : undefined;
  if (text !== undefined && (isNameless || text === node.name)) children = text === node.name ? [] : [text];
  const repeatsChildren = children.some((child) => typeof child === "object") &&
    children.map(wordsOf).join("") === wordsOf(node);
  const short = {
    ...node,
    hasPointer,
    children,
    name: repeatsChildren && !/^(row|cell)$/.test(node.role) ? "" : node.name,
  };
  if (hasPointer) return [short];
  if (node.role === "img" && !node.name && !children.length) return [];
  const isWrapper = isNameless && !node.states.includes("aria-hidden") && children.length <= 1 &&
    children.every((child) => typeof child === "object" && child.ref);
  return isWrapper ? children : [short];
}

export function distill(nodes: Child[], isUnderPointer = false): Child[] {
  return nodes.flatMap((node) => typeof node === "string" ? [node] : shorten(node, isUnderPointer));
}
