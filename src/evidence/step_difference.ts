import type { Json } from "../base/value_codec.ts";
import type { Canonicalizer, CanonicalStep } from "./canonical.ts";
import { canonicalText } from "../base/canonical_json.ts";
import type { StepRecord } from "./record.ts";

export interface StepSide {
  /** Absent if this side made no such step. */
  step?: CanonicalStep & Pick<StepRecord, "error" | "file" | "line">;
  value: Json;
  status: string;
  error?: string;
}

export interface StepDifference {
  /** Absent if all steps agree, and it is the value or the status that differs. */
  index?: number;
  sides: [StepSide, StepSide];
}

/** Where two records of one spec first part, if they do. */
export async function firstStepDifference(
  left: Canonicalizer,
  right: Canonicalizer,
): Promise<StepDifference | undefined> {
  const [a, b] = await Promise.all([left.steps(), right.steps()]);
  const longer = a.steps.length > b.steps.length ? a.steps : b.steps;
  const found = longer.findIndex((_, i) => canonicalText(a.steps[i] ?? null) !== canonicalText(b.steps[i] ?? null));
  if (found < 0 && canonicalText([a.value, a.status]) === canonicalText([b.value, b.status])) return undefined;

  const sideOf = ({ steps, value, status }: typeof a, { spec }: Canonicalizer): StepSide => {
    const { error, file, line } = spec.steps[found] ?? {};
    return { step: steps[found] && { ...steps[found], error, file, line }, value, status, error: spec.error?.message };
  };
  return { index: found < 0 ? undefined : found, sides: [sideOf(a, left), sideOf(b, right)] };
}
