/** What two records of a spec differ in, in the words that `diff` and the HTML comparison share. */
import { clip, plural } from "../base/text.ts";
import { type Ending, isOnlyNoise, type SpecDifference } from "../evidence/diff.ts";
import type { ResponseDifference, Texts } from "../evidence/response_difference.ts";
import { type Extent, textDiff } from "./difference_text.ts";
import { LOOKS } from "./outcome.ts";
import { prettyJson } from "./pretty_json.ts";
import type { Paint } from "./terminal.ts";

export interface Finding {
  title: string;
  texts?: Texts;
}

export interface Findings {
  /** Absent if the first step that differs says it all. */
  endings?: { title: string; texts: [string, string] };
  responses: Finding[];
  inputs: Finding[];
  noise: Finding[];
}

/** Undefined unless both are text. JSON usually comes on one line, where a diff would show little. */
export function excerpt([before, after]: Texts, paint: Paint, extent: Extent): string | undefined {
  if (before === undefined || after === undefined) return undefined;
  const [a, b] = [prettyJson(before), prettyJson(after)];
  return a === b ? textDiff(before, after, paint, extent) : textDiff(a, b, paint, extent);
}

/** A few words, such as "passed → failed" or "differs at step 2, in responses". */
export function summaryOf(spec: SpecDifference, names: [string, string]): string {
  const { onlyIn, endings, step, responses, inputs } = spec;
  if (onlyIn !== undefined) return `only in ${names[onlyIn]}`;
  if (isOnlyNoise(spec)) return "differs only in what looks volatile";
  const [before, after] = endings?.sides.map(({ outcome }) => LOOKS[outcome].word) ?? [];
  if (before !== after) return `${before} → ${after}`;
  if (endings && !endings.isNoise) return `${before} both times, in different ways`;
  const parts = [
    step && !step.isNoise && (step.index === undefined ? "in outcome" : `at step ${step.index}`),
    responses.some(({ isNoise }) => !isNoise) && "in responses",
    inputs.length && "in inputs",
  ];
  return `differs ${parts.filter(Boolean).join(", ")}`;
}

export function describeNoise({ responses }: SpecDifference): string {
  const count = responses.filter(({ isNoise }) => isNoise).length;
  return `Folded: ${plural(count, "response")} in which only tokens, ids, times or repeats seem to differ`;
}

function endingsOf({ endings, step }: SpecDifference): Findings["endings"] {
  if (!endings) return undefined;
  const isShown = ({ outcome, failure }: Ending, i: number) => {
    const side = step?.sides[i];
    return outcome !== "flaky" && failure === (side?.step ? side.step.error : side?.error);
  };
  if (step && endings.sides.every(isShown)) return undefined;
  const describe = ({ outcome, failure }: Ending) =>
    outcome === "flaky"
      ? `passed on a retry, after: ${failure}`
      : `${LOOKS[outcome].word}${failure === undefined ? "" : `: ${failure}`}`;
  return { title: "How it ended", texts: [describe(endings.sides[0]), describe(endings.sides[1])] };
}

function aboutResponse({ sides: [a, b], requestBodies, bodies }: ResponseDifference, names: string[]): Finding[] {
  const { method, url, status } = (a ?? b)!;
  const about = (changes: unknown[], texts?: Texts) => ({
    title: `Response ${method} ${clip(url, 200)}: ${changes.filter(Boolean).join(", ")}`,
    texts,
  });
  if (!a || !b) return [about([`only in ${names[a ? 0 : 1]}`, status >= 400 && `status ${status}`])];
  const changes = [
    a.status !== b.status && `status ${a.status} → ${b.status}`,
    a.url !== b.url && `now ${clip(b.url, 200)}`,
    bodies && "the body differs",
  ];
  return [
    ...requestBodies ? [about(["the request body differs"], requestBodies)] : [],
    ...changes.some(Boolean) ? [about(changes, bodies)] : [],
  ];
}

/** Every page of a site may load the one file that changed. */
function foldRepeats(findings: Finding[]): Finding[] {
  return [...Map.groupBy(findings, (finding) => JSON.stringify(finding)).values()].map(({ 0: first, length }) =>
    length > 1 ? { ...first, title: `${first!.title} (${length} times)` } : first!
  );
}

export function findingsOf(spec: SpecDifference, names: [string, string]): Findings {
  const responses = (isNoise: boolean) =>
    foldRepeats(
      spec.responses.filter((each) => each.isNoise === isNoise).flatMap((each) => aboutResponse(each, names)),
    );
  return {
    endings: endingsOf(spec),
    responses: responses(false),
    inputs: spec.inputs.map(({ what, texts }) => ({ title: `Input ${clip(what, 400)}`, texts })),
    noise: responses(true),
  };
}
