/** Puts what `diff` and `parity` find into words and patches for the page. */
import { DamagedRunError } from "../../base/errors.ts";
import { indentedJson } from "../../base/json_depth.ts";
import { Canonicalizer } from "../../evidence/canonical.ts";
import { differs, diffRuns, type SpecDifference } from "../../evidence/diff.ts";
import type { SpecRecord } from "../../evidence/record.ts";
import type { Texts } from "../../evidence/response_difference.ts";
import { blobReader } from "../../evidence/run_folder.ts";
import { firstStepDifference, type StepDifference, type StepSide } from "../../evidence/step_difference.ts";
import { IN_FULL } from "../difference_text.ts";
import { describeNoise, excerpt, type Finding, findingsOf, summaryOf } from "../findings.ts";
import { unpainted } from "../outcome.ts";
import type { Change, Difference } from "./model.ts";
import type { Subject } from "./subject.ts";
import { formatValue } from "./view/values.ts";

function patchOf(texts: Texts | undefined): string | undefined {
  return texts && excerpt(texts, unpainted, IN_FULL);
}

/** All of a short text's lines count, so no line's number does. */
function shortPatchOf(texts: Texts): string | undefined {
  return patchOf(texts)?.replace(/^@ line 1\n/, "");
}

function stepChange({ index, sides }: StepDifference): Change {
  const describe = ({ step, value, status, error }: StepSide): string => {
    const ending = error ? `${status}: ${error}` : status;
    if (index === undefined) return error ? ending : `${status}\n→ ${indentedJson(value)}`;
    if (!step) return `(no such step) ${ending}`;
    const call = `${step.call}(${step.args.map((arg) => formatValue(arg)).join(", ")})`;
    const { result } = step;
    const shown = typeof result === "string" && result.includes("\n") ? result : indentedJson(result);
    return `${call}${step.on ? ` on ${step.on}` : ""}\n${step.failed ? `failed: ${step.error}` : `→ ${shown}`}`;
  };
  return {
    title: index === undefined ? "The steps agree, but the outcome differs" : `Step ${index} is the first that differs`,
    patch: shortPatchOf([describe(sides[0]), describe(sides[1])]),
  };
}

function changesOf(spec: SpecDifference, names: [string, string]): Change[] {
  const { endings, responses, inputs, noise } = findingsOf(spec, names);
  const toChange = ({ title, texts }: Finding) => ({ title, patch: patchOf(texts) });
  return [
    ...spec.step ? [stepChange(spec.step)] : [],
    ...endings ? [{ title: endings.title, patch: shortPatchOf(endings.texts) }] : [],
    ...[...responses, ...inputs].map(toChange),
    ...noise.length ? [{ title: describeNoise(spec), folded: noise.map(toChange) }] : [],
  ];
}

async function find({ kind, runs }: Subject, specs: SpecRecord[]): Promise<SpecDifference> {
  if (kind === "parity") {
    // Only the steps are equal across drivers.
    const [left, right] = runs.map(({ folder }, i) => new Canonicalizer(specs[i]!, blobReader(folder)));
    return { id: specs[0]!.id, step: await firstStepDifference(left!, right!), inputs: [], responses: [] };
  }
  // One spec at a time, so that a damaged blob costs only that spec's comparison.
  const [left, right] = runs.map(({ folder, record }, i) => ({ folder, record: { ...record, specs: [specs[i]!] } }));
  return (await diffRuns(left!, right!))[0]!;
}

/** @param records One for each of the subject's two runs; null where it lacks the spec. */
export async function compareSides(subject: Subject, records: (SpecRecord | null)[]): Promise<Difference> {
  const names = subject.runs.map(({ name }) => name) as [string, string];
  const [left, right] = records;
  if (!left || !right) return { verdict: "differs", summary: `Only in ${names[left ? 0 : 1]}`, changes: [] };
  try {
    const spec = await find(subject, [left, right]);
    if (!differs(spec)) {
      return { verdict: "same", summary: subject.kind === "parity" ? "The same steps" : "The same", changes: [] };
    }
    const summary = summaryOf(spec, names).replace(/^./, (letter) => letter.toUpperCase());
    return { verdict: "differs", summary, step: spec.step?.index, changes: changesOf(spec, names) };
  } catch (error) {
    const cause = error instanceof DamagedRunError ? "a blob is missing or damaged" : "a record makes no sense";
    return { verdict: "unknown", summary: `Cannot compare: ${cause}`, changes: [] };
  }
}
