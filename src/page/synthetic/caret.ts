/** Moves the caret and the selection, by pointer and by key. */
import type { Point } from "../protocol.ts";
import { fire, modifierKeys } from "./events.ts";
import type { Hit } from "./routing.ts";
import { focusedIn, isRichText, isTag, isTextField, lineage, styleOf, type TextField, viewOf } from "./tree.ts";
import { rectOf, zoomOf } from "../zoom.ts";

/** For engines that do not tell where a point is within a field. It knows nothing of wrapped lines. */
function measureOffset(field: TextField, { x, y }: Point): number {
  const style = styleOf(field);
  const [box, zoom] = [rectOf(field), zoomOf(field)];
  const shown = field.type === "password" ? "•".repeat(field.value.length) : field.value;
  const lines = shown.split("\n");
  const top = (y - box.top) / zoom - field.clientTop - parseFloat(style.paddingTop) + field.scrollTop;
  const row = Math.max(0, Math.floor(top / (parseFloat(style.lineHeight) || 1.2 * parseFloat(style.fontSize))));
  if (isTag(field, "textarea") && row >= lines.length) return shown.length;

  const line = lines[row] ?? shown;
  const pen = field.ownerDocument.createElement("canvas").getContext("2d")!;
  pen.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const widthOf = (length: number) => pen.measureText(line.slice(0, length)).width;
  const padding = parseFloat(style.paddingLeft);
  const slack = Math.max(0, field.clientWidth - padding - parseFloat(style.paddingRight) - widthOf(line.length));
  const indent = /center/.test(style.textAlign) ? slack / 2 : /right|end/.test(style.textAlign) ? slack : 0;
  const left = (x - box.left) / zoom - field.clientLeft - padding - indent + field.scrollLeft;
  let column = 0;
  for (const { length } of line) {
    if ((widthOf(column) + widthOf(column + length)) / 2 > left) break;
    column += length;
  }
  return lines.slice(0, row < lines.length ? row : 0).reduce((sum, { length }) => sum + length + 1, column);
}

function offsetAt(field: TextField, point: Point): number {
  const position = field.ownerDocument.caretPositionFromPoint?.(point.x, point.y);
  return position?.offsetNode === field ? position.offset : measureOffset(field, point);
}

function selectInField(field: TextField, anchor: number, focus: number): void {
  if (field.selectionStart !== null) {
    const direction = focus < anchor ? "backward" : "forward";
    return field.setSelectionRange(Math.min(anchor, focus), Math.max(anchor, focus), direction);
  }
  // Email and number inputs have no selection API.
  const selection = field.ownerDocument.getSelection();
  field.select();
  selection?.modify("move", "backward", "documentboundary");
  for (let i = 0; i < anchor; i++) selection?.modify("move", "forward", "character");
  const direction = focus < anchor ? "backward" : "forward";
  for (let i = Math.abs(focus - anchor); i > 0; i--) selection?.modify("extend", direction, "character");
}

function wordAround(text: string, offset: number): [start: number, end: number] {
  const word = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)
    .containing(Math.min(offset, text.length - 1));
  return word ? [word.index, word.index + word.segment.length] : [offset, offset];
}

function placeInField(field: TextField, point: Point, count: number, isExtending: boolean): void {
  const { value, selectionStart, selectionEnd, selectionDirection } = field;
  const offset = offsetAt(field, point);
  if (count < 2) {
    const anchor = selectionDirection === "backward" ? selectionEnd : selectionStart;
    selectInField(field, isExtending ? anchor ?? offset : offset, offset);
  } else if (count === 2 && field.type !== "password") selectInField(field, ...wordAround(value, offset));
  else {
    const start = value.slice(0, offset).lastIndexOf("\n") + 1;
    selectInField(field, start, value.indexOf("\n", offset) + 1 || value.length);
  }
}

function isSelectable(element: Element): boolean {
  if (isRichText(element)) return true;
  return !lineage(element).some((outer) =>
    outer.matches("button, input, select, a[href], img, [draggable=true]") ||
    (styleOf(outer).userSelect ?? styleOf(outer).webkitUserSelect) === "none"
  );
}

/** @returns Whether moving the pointer now selects. */
export async function placeCaret(hit: Hit, count: number, isExtending: boolean): Promise<boolean> {
  const { element } = hit;
  const doc = element.ownerDocument;
  const focused = focusedIn(doc);
  if (isTextField(element)) {
    if (focused === element) placeInField(element, hit, count, isExtending);
    return focused === element && count < 2;
  }
  // A handler has sent the focus to a field, which would lose its caret.
  if (isTextField(focused) || (isRichText(focused) && !lineage(element).includes(focused))) return false;
  const [selection, range] = [doc.getSelection(), doc.caretRangeFromPoint(hit.x, hit.y)];
  if (!selection || !range || !isSelectable(element)) return false;
  const { startContainer: node, startOffset: offset } = range;
  if (isRichText(focused) && !focused.contains(node)) return false;
  // Selecting in an editor would focus it, and the press was only near it.
  if (!isRichText(element) && node.parentElement?.isContentEditable) return false;
  if (!await fire(node, new (viewOf(element).Event)("selectstart", { bubbles: true, cancelable: true }))) return false;
  if (!node.isConnected || offset !== range.startOffset) return false;

  if (isExtending && selection.rangeCount) selection.extend(node, offset);
  else selection.collapse(node, offset);
  if (count === 2 && node.nodeType === Node.TEXT_NODE) {
    const [start, end] = wordAround(node.nodeValue!, offset);
    selection.setBaseAndExtent(node, start, node, end);
  } else if (count > 2) {
    selection.modify("move", "backward", "paragraphboundary");
    selection.modify("extend", "forward", "paragraphboundary");
  }
  return count < 2;
}

export function extendSelection(from: Hit, to: Hit): void {
  const { element } = from;
  const doc = element.ownerDocument;
  if (to.element.ownerDocument !== doc) return;
  if (isTextField(element)) return selectInField(element, offsetAt(element, from), offsetAt(element, to));
  const [selection, range] = [doc.getSelection(), doc.caretRangeFromPoint(to.x, to.y)];
  if (range && selection?.rangeCount) selection.extend(range.startContainer, range.startOffset);
}

/** Takes the chords of both Linux and macOS. @returns Whether the key is one that moves the caret. */
export function moveCaret(element: Element, key: string, modifiers: number): boolean {
  const { altKey, ctrlKey, metaKey, shiftKey } = modifierKeys(modifiers);
  let direction = /Up|Home/.test(key) ? "backward" : "forward";
  let unit: string;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    direction = key === "ArrowLeft" ? "left" : "right";
    unit = metaKey ? "lineboundary" : ctrlKey || altKey ? "word" : "character";
  } else if (key === "ArrowUp" || key === "ArrowDown") {
    unit = metaKey || isTag(element, "input") ? "documentboundary" : "line";
  } else if (key === "Home" || key === "End") unit = ctrlKey || metaKey ? "documentboundary" : "lineboundary";
  else return false;
  element.ownerDocument.getSelection()?.modify(shiftKey ? "extend" : "move", direction, unit);
  return true;
}
