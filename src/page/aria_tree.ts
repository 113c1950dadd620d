/** The page as assistive technology sees it. `observe` and `ariaSnapshot` are two views of this tree. */
import {
  getAriaChecked,
  getAriaCheckedRoles,
  getAriaDisabled,
  getAriaExpanded,
  getAriaPressed,
  getAriaSelected,
} from "ivya/utils";
import { nameOf, withAriaCaches } from "./aria_engine.ts";
import { isOneTarget, signOf } from "./clickable.ts";
import {
  focusedElement,
  isEditingHost,
  isElement,
  isFrame,
  isInteractive,
  isUnrendered,
  normalizeSpace,
  renderedChildren,
  roleOf,
} from "./dom.ts";
import { isReadOnly } from "./fields.ts";
import { looksLikeError } from "./form_feedback.ts";
import { shownText } from "./text_engine.ts";

export interface AriaNode {
  element: Element;
  /** "generic" for an element that is here only because it can be acted on or holds text. */
  role: string;
  name: string;
  interactive: boolean;
  /** It is interactive only by its cursor, a listener or `draggable`. */
  isClickable: boolean;
  isError: boolean;
  children: (AriaNode | string)[];
}

const MOST_ALIKE = 8;
const VALUELESS_INPUTS = new Set(["checkbox", "radio", "button", "submit", "reset", "image", "file"]);

export function valueOf(element: Element): string | undefined {
  if (element instanceof HTMLInputElement) {
    if (element.type === "password") return element.value && "••••••••";
    return VALUELESS_INPUTS.has(element.type) ? undefined : element.value;
  }
  if (element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement) return element.value;
  if (isEditingHost(element)) return normalizeSpace(shownText(element));
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? undefined;
}

export function statesOf({ element, role }: Pick<AriaNode, "element" | "role">): string[] {
  const flag = (name: string, state: boolean | "mixed" | "none") =>
    state === "mixed" ? `${name}=mixed` : state === true && name;
  const expanded = element.localName === "summary"
    ? element.parentElement?.hasAttribute("open")
    : getAriaExpanded(element);
  return [
    getAriaCheckedRoles().includes(role) && flag("checked", getAriaChecked(element)),
    flag("disabled", getAriaDisabled(element)),
    flag("expanded", expanded ?? false),
    expanded === false && "collapsed",
    flag("pressed", getAriaPressed(element)),
    flag("selected", getAriaSelected(element)),
    flag("readonly", isReadOnly(element)),
    flag("required", element.matches(":required, [aria-required=true]")),
    flag("invalid", element.getAttribute("aria-invalid") === "true"),
    flag("focused", element === focusedElement()),
  ].filter((state) => typeof state === "string");
}

function tidy(children: (AriaNode | string)[]): (AriaNode | string)[] {
  const merged: (AriaNode | string)[] = [];
  for (const child of children) {
    if (typeof child === "string" && typeof merged.at(-1) === "string") merged[merged.length - 1] += child;
    else merged.push(child);
  }
  return merged.map((child) => typeof child === "string" ? normalizeSpace(child) : child).filter(Boolean);
}

function hasOwnText(element: Element): boolean {
  return [...renderedChildren(element)].some((node) => node.nodeType === Node.TEXT_NODE && node.nodeValue?.trim());
}

export interface TreeOptions {
  /** Also make nodes of elements without a role that hold text, so that they can get a ref. */
  textHolders?: boolean;
  /** Also make nodes of a form's error messages that have no role, and mark them. */
  errors?: boolean;
}

interface Surroundings {
  inText: boolean;
  inMessage: boolean;
  /** The role of the nearest control. */
  control?: string;
}

export function buildAriaTree(root: Element, { textHolders, errors }: TreeOptions = {}): (AriaNode | string)[] {
  const alike = new Map<string, AriaNode[]>();

  /** A chart or a calendar may have hundreds of clickable cells that say nothing. The first few stand for them all. */
  function isOneTooMany(node: AriaNode): boolean {
    if (!node.isClickable || node.role !== "generic" || node.name || node.children.length) return false;
    const kind = `${node.element.localName}.${node.element.classList[0]}`;
    const all = alike.get(kind) ?? alike.set(kind, []).get(kind)!;
    if (all.push(node) <= MOST_ALIKE) return false;
    all[MOST_ALIKE - 1]!.name = `and ${all.length - MOST_ALIKE} more like it`;
    return true;
  }

  function visit(element: Element, into: (AriaNode | string)[], { inText, inMessage, control }: Surroundings): void {
    if (isUnrendered(element) || element.getAttribute("aria-hidden") === "true") return;
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    const isShown = style.visibility === "visible";
    const gap = style.display === "inline" && element.localName !== "br" ? "" : " ";

    const isControl = isInteractive(element);
    const holdsText = hasOwnText(element);
    const ownRole = isFrame(element) ? "iframe" : roleOf(element);
    const isAlert = ownRole === "alert" || ownRole === "status";
    const isError = !!errors && isShown && !isControl && !isAlert && !inMessage && looksLikeError(element);
    const isGeneric = isControl || isError || (textHolders && holdsText && !inText && element.localName !== "label");
    const role = ownRole ?? (isGeneric ? "generic" : undefined);
    const isNode = isShown && role !== undefined && role !== "document";
    const sign = isShown && !isControl && !isError && !isAlert ? signOf(element, style, control) : undefined;
    const children = isNode || sign ? [] : into;

    into.push(gap);
    const inner: Surroundings = {
      inText: isControl || holdsText || (inText && !isNode),
      inMessage: inMessage || isError || isAlert,
      control: isControl ? role : control,
    };
    const isLeaf = isFrame(element) || element.localName === "textarea" || isEditingHost(element);
    for (const child of isLeaf ? [] : renderedChildren(element)) {
      if (isElement(child)) visit(child, children, inner);
      else if (child.nodeType === Node.TEXT_NODE && isShown) children.push(child.nodeValue!);
    }
    const isClickable = !!sign && isOneTarget(element, sign, children);
    if (isNode || isClickable) {
      const facts = { interactive: isControl || isClickable, isClickable, isError };
      const node = { element, role: role ?? "generic", name: nameOf(element), ...facts, children: tidy(children) };
      if (!isOneTooMany(node)) into.push(node);
    } else if (sign) children.forEach((child) => into.push(child));
    into.push(gap);
  }
  const top: (AriaNode | string)[] = [];
  withAriaCaches(() => visit(root, top, { inText: false, inMessage: false }));
  return tidy(top);
}
