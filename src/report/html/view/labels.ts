/** Small pieces that every part of a page uses. */
import type { Status } from "../model.ts";
import { type Child, el, withAttributes } from "./dom.ts";

export type Tone = "good" | "bad" | "warn" | "info" | "plain";

export const STATUSES: Record<Status, { word: string; sign: string; tone: Tone }> = {
  failed: { word: "Failed", sign: "✕", tone: "bad" },
  timedOut: { word: "Timed out", sign: "◷", tone: "bad" },
  flaky: { word: "Flaky", sign: "↻", tone: "warn" },
  interrupted: { word: "Interrupted", sign: "!", tone: "warn" },
  passed: { word: "Passed", sign: "✓", tone: "good" },
  skipped: { word: "Skipped", sign: "–", tone: "plain" },
};

export function tag(text: string, tone: Tone = "plain"): HTMLElement {
  return el("span", `tag ${tone}`, text);
}

export function statusTag(status: Status): HTMLElement {
  return tag(STATUSES[status].word, STATUSES[status].tone);
}

/** @param status Null for a run that lacks the spec. */
export function statusSign(status: Status | null): HTMLElement {
  const { word, sign, tone } = status ? STATUSES[status] : { word: "Absent", sign: "·", tone: "plain" };
  return withAttributes(el("span", `sign ${tone}`, sign), { role: "img", "aria-label": word, title: word });
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const seconds = Math.round(ms / 1000);
  return seconds < 60 ? `${(ms / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 1024 ** 2 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 1024 ** 2).toFixed(1)} MiB`;
}

export function dim(...children: Child[]): HTMLElement {
  return el("span", "dim", children);
}

/** Names and values in two columns. A row without a value is left out. */
export function facts(rows: [string, Child][]): HTMLElement {
  return el("dl", "facts", rows.map(([name, value]) => !!value && [el("dt", "", name), el("dd", "", value)]));
}

/** Something with a small heading above it. */
export function captioned(caption: string, content: Child): Child {
  return !!content && el("div", "captioned", el("div", "caption", caption), content);
}
