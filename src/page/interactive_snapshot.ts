/** The shortest view of a page: a line for each thing to act on, and for each thing that the page objects to. */
import { withAriaCaches } from "./aria_engine.ts";
import { type AriaNode, buildAriaTree, statesOf, valueOf } from "./aria_tree.ts";
import { captionOf } from "./clickable.ts";
import { isVisible, normalizeSpace, shorten } from "./dom.ts";
import { feedbackOn, messageOf, messagesOfFields } from "./form_feedback.ts";
import { keyOf, RefCounter } from "./nodes.ts";
import { passwordIn } from "./passwords.ts";
import { boxMark, SHOWN_STATES, type Snapshot, type SnapshotOptions, yamlScalar } from "./snapshot.ts";

const MAX_NAME_CHARS = 80;
const MAX_VALUE_CHARS = 200;
const MAX_OPTIONS = 12;

/** For an icon without a name, its markup is all that tells what it does. */
function markupHint({ element, role }: AriaNode): string[] {
  const icon = element.querySelector(":scope > i[class]");
  if (!icon && role !== "generic") return [];
  if (!icon && element.id) return [`id=${shorten(element.id, 40)}`];
  const name = [...(icon ?? element).classList].at(-1);
  return name ? [`class=${shorten(name, 40)}`] : [];
}

/** The characters of an icon font mean nothing outside it. */
function withoutGlyphs(text: string): string {
  return normalizeSpace(text.replace(/\p{Co}/gu, ""));
}

function shownValue(element: Element): string {
  if (passwordIn(element)?.value) return "••••••••";
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(({ label }) => label).join(", ");
  return valueOf(element) ?? "";
}

function optionsOf({ options }: HTMLSelectElement): string {
  const labels = [...options].map(({ label }) => shorten(normalizeSpace(label), MAX_NAME_CHARS)).filter(Boolean);
  const more = labels.length - MAX_OPTIONS;
  return labels.slice(0, MAX_OPTIONS).join(" | ") + (more > 0 ? ` (and ${more} more)` : "");
}

export function interactiveSnapshot(root: Element, options: SnapshotOptions, nextRef: number): Snapshot {
  const { depth = Infinity, boxes, urls } = options;
  const counter = new RefCounter(nextRef);
  const lines: Snapshot["lines"] = [];
  const toldWithFields = messagesOfFields(root);

  const keyFor = ({ element, role }: AriaNode, name: string, marks: string[]) => {
    const all = [...marks, `ref=e${counter.refOf(element)}`, ...boxes ? [boxMark(element)] : []];
    const quoted = name ? [JSON.stringify(shorten(name, MAX_NAME_CHARS))] : [];
    return ["-", role, ...quoted, ...all.map((mark) => `[${mark}]`)].join(" ");
  };

  const addControl = (node: AriaNode, level: number) => {
    const { element, role } = node;
    const { description, error } = feedbackOn(element, role);
    const name = withoutGlyphs(node.name) || (valueOf(element) === undefined ? withoutGlyphs(captionOf(node)) : "");
    const states = statesOf(node);
    const href = urls && role === "link" && element.getAttribute("href");
    const key = keyFor(node, name, [
      ...name ? [] : markupHint(node),
      ...states.filter((state) => SHOWN_STATES.test(state)),
      ...error || states.includes("invalid") ? ["invalid"] : [],
      ...href ? [`href=${JSON.stringify(href)}`] : [],
    ]);
    const value = shorten(shownValue(element), MAX_VALUE_CHARS);
    lines.push({ level, text: value ? `${key}: ${yamlScalar(value)}` : key });
    const details = { error, description, options: element instanceof HTMLSelectElement && optionsOf(element) };
    for (const [label, text] of Object.entries(details)) {
      if (text) lines.push({ level: level + 1, text: `- ${label}: ${yamlScalar(text)}` });
    }
  };

  const visit = (node: AriaNode | string, level: number) => {
    if (typeof node === "string" || level >= depth) return;
    const { element, role } = node;
    const isDialog = role === "dialog" || role === "alertdialog";
    const isMessage = role === "alert" || role === "status" || node.isError;
    const isShown = (node.interactive || isDialog || isMessage || role === "iframe") && isVisible(element);
    if (isShown && role === "iframe") {
      lines.push({ level, text: keyFor(node, node.name, []), frame: level + 1 < depth ? keyOf(element) : undefined });
    } else if (isShown && isDialog) {
      lines.push({ level: level++, text: keyFor(node, node.name, []) });
    } else if (isShown && isMessage) {
      const text = toldWithFields.has(element) ? "" : messageOf(element);
      if (text) lines.push({ level, text: `- ${node.isError ? "error" : role}: ${yamlScalar(text)}` });
    } else if (isShown) addControl(node, level);
    if (element.localName !== "select") { for (const child of node.children) visit(child, level); }
  };
  withAriaCaches(() => buildAriaTree(root, { errors: true }).forEach((node) => visit(node, 0)));
  return { lines, nextRef: counter.next };
}
