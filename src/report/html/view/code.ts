/** Blocks of text and code. */
import { clip } from "../../../base/text.ts";
import type { Json } from "../../../base/value_codec.ts";
import { button, type Child, el, paged, withAttributes } from "./dom.ts";
import { formatValue } from "./values.ts";

const FIRST_CHARS = 20_000;
const MAX_COLOURED_LINE = 1000;

/** The groups are in the order of `TOKEN_CLASSES`. It goes line by line, which is right for nearly all of a spec. */
const TOKEN = new RegExp(
  [
    /((?:^|\s)\/\/.*|\/\*.*?\*\/|^\s*\/?\*[*\s/].*)/,
    /("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`)/,
    /(?<![.\w])(async|await|catch|const|default|else|export|for|from|function|if|import|let|new|of|return|throw|try|while)\b/,
    /\b(true|false|null|undefined|NaN|\d[\d_.]*n?)\b/,
  ].map(({ source }) => source).join("|"),
  "g",
);
const TOKEN_CLASSES = ["comment", "string", "keyword", "literal"];

export function coloured(line: string): Child {
  if (line.length > MAX_COLOURED_LINE) return line;
  const parts: Child[] = [];
  let end = 0;
  for (const match of line.matchAll(TOKEN)) {
    const kind = TOKEN_CLASSES[match.slice(1).findIndex(Boolean)];
    parts.push(line.slice(end, match.index), el("span", kind, match[0]));
    end = match.index + match[0].length;
  }
  return [parts, line.slice(end)];
}

/** Safari lets the keyboard scroll only what can take the focus. */
function scrollable(block: HTMLElement, text: string): HTMLElement {
  return text.length > 600 || text.split("\n").length > 15 ? withAttributes(block, { tabindex: "0" }) : block;
}

export function textBlock(text: string, className = ""): HTMLElement {
  const block = scrollable(el("pre", `block ${className}`, text.slice(0, FIRST_CHARS)), text);
  if (text.length > FIRST_CHARS) {
    const more = button("more", `Show all ${text.length.toLocaleString("en")} characters`, () => {
      more.replaceWith(el("span", "", text.slice(FIRST_CHARS)));
      block.focus();
    });
    block.append(more);
  }
  return block;
}

export function valueBlock(value: Json): HTMLElement {
  if (typeof value === "string" && value.includes("\n")) return textBlock(value);
  const text = formatValue(value);
  if (text.length > FIRST_CHARS) return textBlock(text);
  return scrollable(el("pre", "block", text.split("\n").map((line, i) => [i > 0 && "\n", coloured(line)])), text);
}

/** A value on one short line. */
export function inlineValue(value: Json, limit: number): Child {
  const text = clip(formatValue(value), limit * 4).replace(/\n\s*/g, " ");
  return typeof value === "string" ? el("span", "string", clip(text, limit)) : coloured(clip(text, limit));
}

/** @param marked The number of the line that failed. */
export function sourceBlock(source: string, marked?: number): HTMLElement {
  const lines = source.trimEnd().split(/\r?\n/).map((text, i) => ({ text, number: i + 1 }));
  const render = ({ text, number }: typeof lines[number]) =>
    el(
      "div",
      number === marked ? "line marked" : "line",
      el("span", "number", `${number}`),
      el("code", "", coloured(text)),
    );
  return el("div", "block source", paged(lines, 300, render, marked && marked - 1));
}

/** Lines, each with the class that its first character calls for. */
function markedLines(text: string, classes: Record<string, string>, render: (line: string) => Child): HTMLElement {
  const lines = text.split("\n").map((line) => el("div", classes[line[0] ?? ""], render(line) || " "));
  return scrollable(el("div", "block lines", lines), text);
}

export function patchBlock(patch: string): HTMLElement {
  return markedLines(patch, { "-": "removed", "+": "added", "@": "dim" }, (line) => line.replace(/^[-+ ]/, "$& "));
}

export function codeFrameBlock(frame: string): HTMLElement {
  const block = markedLines(frame, { ">": "marked" }, (line) => {
    const gutter = /^[>\s\d]*\|/.exec(line)?.[0] ?? "";
    return [el("span", "dim", gutter), coloured(line.slice(gutter.length))];
  });
  block.classList.add("frame");
  return block;
}
