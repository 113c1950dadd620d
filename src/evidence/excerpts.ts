/** The source lines of steps that were made in page objects and helpers. The rest of those files stays out. */
import { clip } from "../base/text.ts";
import { fileOf, type SpecRecord } from "./record.ts";

const LINES_AROUND = 1;
const LINE_CHARS = 240;
const MAX_LINES = 3000;

/** @param textOf Gives a file's whole text, redacted, since a secret may span lines. */
export function excerptsOf(spec: SpecRecord, textOf: (file: string) => string | undefined): SpecRecord["excerpts"] {
  const byFile = Map.groupBy(spec.steps, ({ file }) => file);
  const excerpts = [...byFile].flatMap(([file, steps]) => {
    if (file === undefined || file === fileOf(spec)) return [];
    const used = [...new Set(steps.flatMap(({ line }) => line ?? []))];
    const lines = textOf(file)?.trimEnd().split(/\r?\n/) ?? [];
    return lines.flatMap((text, i) => {
      const isNear = used.some((line) => Math.abs(line - (i + 1)) <= LINES_AROUND);
      return isNear ? [{ file, line: i + 1, text: clip(text, LINE_CHARS) }] : [];
    });
  });
  return excerpts.length ? excerpts.slice(0, MAX_LINES) : undefined;
}
