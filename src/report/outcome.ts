/** How a spec ended, in the words that all reporters share. */
import { clip } from "../base/text.ts";
import type { RunRecord, SpecRecord, SpecStatus } from "../evidence/record.ts";
import type { Paint } from "./terminal.ts";

export type Outcome = SpecStatus | "flaky";

export const LOOKS: Record<Outcome, { mark: string; style: Parameters<Paint>[0]; word: string }> = {
  passed: { mark: "✓", style: "green", word: "passed" },
  failed: { mark: "✗", style: "red", word: "failed" },
  timedOut: { mark: "✗", style: "red", word: "timed out" },
  flaky: { mark: "~", style: "yellow", word: "flaky" },
  skipped: { mark: "-", style: "yellow", word: "skipped" },
  interrupted: { mark: "!", style: "yellow", word: "interrupted" },
};

export const unpainted: Paint = (_, text) => text;

export function outcomeOf({ status, flaky }: SpecRecord): Outcome {
  return flaky ? "flaky" : status;
}

/** The attempt whose error a reader needs: the spec itself, or if it is flaky the last one that failed. */
export function failureOf(spec: SpecRecord): SpecRecord | undefined {
  if (spec.flaky) return spec.attempts?.findLast(({ error }) => error);
  return spec.error && spec.status !== "passed" && spec.status !== "skipped" ? spec : undefined;
}

export function headlineOf({ error, status }: SpecRecord): string {
  return clip(error?.message.trim().split("\n")[0] || LOOKS[status].word, 300);
}

/** The reason that the spec's author gave. Ours are among its notes. */
export function skipReason({ status, annotations = [] }: SpecRecord): string | undefined {
  const mark = annotations.findLast(({ type }) => type === "skip" || type === "fixme");
  if (status !== "skipped" || !mark) return undefined;
  return mark.description ?? (mark.type === "fixme" ? "fixme" : undefined);
}

/** Such as "3 passed, 0 failed, 1 flaky". Each spec counts once. */
export function describeCounts({ specs }: RunRecord, paint: Paint): string {
  return Object.entries(LOOKS).flatMap(([outcome, { style, word }]) => {
    const count = specs.filter((spec) => outcomeOf(spec) === outcome).length;
    const text = `${count} ${word}`;
    return count ? [paint(style, text)] : outcome === "passed" || outcome === "failed" ? [text] : [];
  }).join(", ");
}
