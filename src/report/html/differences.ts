/** Puts what `diff` and `parity` find into words and patches for the page. */
import { DamagedRunError } from "../../base/errors.ts";
import { indentedJson } from "../../base/json_depth.ts";
import { clip } from "../../base/text.ts";
import { Canonicalizer } from "../../evidence/canonical.ts";
import { diffRuns, type ResponseDifference, type SpecDifference, type Texts } from "../../evidence/diff.ts";
import type { SpecRecord } from "../../evidence/record.ts";
import { blobReader } from "../../evidence/run_folder.ts";
import { firstStepDifference, type StepDifference, type StepSide } from "../../evidence/step_difference.ts";
import { textDiff } from "../difference_text.ts";
import type { Change, Difference } from "./model.ts";
import { prettyJson } from "./pretty_json.ts";
import type { Subject } from "./subject.ts";
import { formatValue } from "./view/values.ts";

function patchOf(texts: Texts | undefined): string | undefined {
  const [before, after] = texts ?? [];
  if (before === undefined || after === undefined) return undefined;
  const [a, b] = [prettyJson(before), prettyJson(after)];
  const plain = (_: string, text: string) => text;
  return a === b ? textDiff(before, after, plain) : textDiff(a, b, plain);
}

function stepChange({ index, sides }: StepDifference): Change {
  const describe = ({ step, value, status }: StepSide): string => {
    if (index === undefined) return `${status}\n→ ${indentedJson(value)}`;
    if (!step) return `(no such step: ${status})`;
    const call = `${step.call}(${step.args.map((arg) => formatValue(arg)).join(", ")})`;
    const { result } = step;
    const shown = typeof result === "string" && result.includes("\n") ? result : indentedJson(result);
    return `${call}${step.on ? ` on ${step.on}` : ""}\n${step.failed ? "failed" : `→ ${shown}`}`;
  };
  return {
    title: index === undefined ? "The steps agree, but the outcome differs" : `Step ${index} is the first that differs`,
    patch: patchOf([describe(sides[0]), describe(sides[1])])?.replace(/^@ line 1\n/, ""),
  };
}

function responseChanges({ sides: [a, b], requestBodies, bodies }: ResponseDifference, names: string[]): Change[] {
  const { method, url } = (a ?? b)!;
  const about = (what: string, texts?: Texts) => ({
    title: `${method} ${clip(url, 200)}: ${what}`,
    patch: patchOf(texts),
  });
  if (!a || !b) return [about(`only in ${names[a ? 0 : 1]}`)];
  return [
    ...a.status === b.status ? [] : [about(`status ${a.status} → ${b.status}`)],
    ...requestBodies ? [about("the request body differs", requestBodies)] : [],
    ...bodies ? [about("the body differs", bodies)] : [],
  ];
}

/** Every page of a site may load the one file that changed. */
function foldRepeats(changes: Change[]): Change[] {
  return [...Map.groupBy(changes, (change) => JSON.stringify(change)).values()].map(({ 0: first, length }) =>
    length > 1 ? { ...first, title: `${first!.title} (${length} times)` } : first!
  );
}

async function find({ kind, runs }: Subject, specs: SpecRecord[]): Promise<Omit<SpecDifference, "id">> {
  if (kind === "parity") {
    // Only the steps are equal across drivers.
    const [left, right] = runs.map(({ folder }, i) => new Canonicalizer(specs[i]!, blobReader(folder)));
    return { step: await firstStepDifference(left!, right!), inputs: [], responses: [] };
  }
  // One spec at a time, so that a damaged blob costs only that spec's comparison.
  const [left, right] = runs.map(({ folder, record }, i) => ({ folder, record: { ...record, specs: [specs[i]!] } }));
  return (await diffRuns(left!, right!))[0]!;
}

/** @param records One for each of the subject's two runs; null where it lacks the spec. */
export async function compareSides(subject: Subject, records: (SpecRecord | null)[]): Promise<Difference> {
  const names = subject.runs.map(({ name }) => name);
  const [left, right] = records;
  if (!left || !right) return { verdict: "differs", summary: `Only in ${names[left ? 0 : 1]}`, changes: [] };
  try {
    const { step, inputs, responses } = await find(subject, [left, right]);
    const changes = [
      ...step ? [stepChange(step)] : [],
      ...inputs.map(({ what, texts }) => ({ title: `Input ${clip(what, 400)}`, patch: patchOf(texts) })),
      ...foldRepeats(responses.flatMap((response) => responseChanges(response, names))),
    ];
    const parts = [
      step && (step.index === undefined ? "in outcome" : `at step ${step.index}`),
      inputs.length && "in inputs",
      responses.length && "in responses",
    ].filter(Boolean);
    return parts.length
      ? { verdict: "differs", summary: `Differs ${parts.join(", ")}`, step: step?.index, changes }
      : { verdict: "same", summary: subject.kind === "parity" ? "The same steps" : "The same", changes };
  } catch (error) {
    const cause = error instanceof DamagedRunError ? "a blob is missing or damaged" : "a record makes no sense";
    return { verdict: "unknown", summary: `Cannot compare: ${cause}`, changes: [] };
  }
}
