import type { Json } from "../base/value_codec.ts";
import type { Canonicalizer, CanonicalStep } from "./canonical.ts";
import { canonicalText } from "../base/canonical_json.ts";
import { isNoise } from "./likely_noise.ts";
import type { StepRecord } from "./record.ts";

export interface StepSide {
  /** Absent if this side made no such step. Its `error` is the gist. */
  step?: CanonicalStep & Pick<StepRecord, "error" | "file" | "line">;
  value: Json;
  status: string;
  error?: string;
}

export interface StepDifference {
  /** Absent if all steps agree, and it is the value or the status that differs. */
  index?: number;
  sides: [StepSide, StepSide];
  /** Nothing differs but what looks volatile. */
  isNoise?: boolean;
}

/** What went wrong, with what was expected and received. The log of tries depends on timing, and is left out. */
export function gistOf(message: string, side: Canonicalizer): string {
  return side.text(message.split(/\n(?:Tried:\n|Nearest elements:\n|Next: )/, 1)[0]!.trim());
}

/** A failed assertion has no result, so no digest has what it saw. */
function receivedIn(gist: string | undefined): string | undefined {
  return gist?.match(/^Received:.*/ms)?.[0];
}

async function stepsOf(side: Canonicalizer): Promise<{ steps: NonNullable<StepSide["step"]>[]; end: StepSide }> {
  const { value, status } = side.outcome;
  const gist = (message: string | undefined) => message === undefined ? undefined : gistOf(message, side);
  return {
    steps: (await side.orderedSteps()).map(({ step, record: { error, file, line } }) => ({
      ...step,
      error: gist(error),
      file,
      line,
    })),
    end: { value, status, error: gist(side.spec.error?.message) },
  };
}

/** Where two records of one spec first part, if they do. What looks volatile is passed over, unless it is all. */
export async function firstStepDifference(
  left: Canonicalizer,
  right: Canonicalizer,
): Promise<StepDifference | undefined> {
  const [a, b] = await Promise.all([stepsOf(left), stepsOf(right)]);
  const count = Math.max(a.steps.length, b.steps.length);
  const textAt = ({ steps, end }: typeof a, index: number | undefined) => {
    if (index === undefined) return canonicalText([end.value, end.status]);
    const { error, file: _, line: __, ...counted } = steps[index] ?? {};
    return canonicalText([counted, receivedIn(error)]);
  };
  let noise: StepDifference | undefined;
  for (const index of [...Array(count).keys(), undefined]) {
    const [then, now] = [textAt(a, index), textAt(b, index)];
    if (then === now) continue;
    const sideOf = ({ steps, end }: typeof a): StepSide => ({ ...end, step: steps[index ?? count] });
    const difference: StepDifference = { index, sides: [sideOf(a), sideOf(b)] };
    if (!isNoise(then, now)) return difference;
    noise ??= { ...difference, isNoise: true };
  }
  return noise;
}
