/** Where do two runs part? */
import { asText } from "../base/text.ts";
import type { Json } from "../base/value_codec.ts";
import { Canonicalizer, type ReadBlob } from "./canonical.ts";
import { canonicalText } from "../base/canonical_json.ts";
import { changeOf, inputFiles, recordedDigest } from "./file_evidence.ts";
import { isNoise } from "./likely_noise.ts";
import type { StoredRun } from "./read_run.ts";
import { attemptsOf, type SpecRecord, type SpecStatus } from "./record.ts";
import { compareResponses, type ResponseDifference, type Texts } from "./response_difference.ts";
import { blobReader } from "./run_folder.ts";
import { firstStepDifference, gistOf, type StepDifference } from "./step_difference.ts";

export interface InputDifference {
  what: string;
  texts?: Texts;
}

/** How a spec ended. */
export interface Ending {
  outcome: SpecStatus | "flaky";
  /** The gist of its last error, which for a flaky spec is that of an earlier attempt. */
  failure?: string;
}

export interface SpecDifference {
  id: string;
  /** The one run that has this spec, if the other lacks it. */
  onlyIn?: 0 | 1;
  /** Present if they differ. */
  endings?: { sides: [Ending, Ending]; isNoise: boolean };
  step?: StepDifference;
  responses: ResponseDifference[];
  inputs: InputDifference[];
}

export function differs({ onlyIn, endings, inputs, step, responses }: SpecDifference): boolean {
  return onlyIn !== undefined || !!endings || inputs.length > 0 || !!step || responses.length > 0;
}

/** It differs, but only in what looks volatile. */
export function isOnlyNoise(spec: SpecDifference): boolean {
  const { onlyIn, endings, inputs, step, responses } = spec;
  return differs(spec) && onlyIn === undefined && !inputs.length &&
    [endings, step, ...responses].every((part) => !part || part.isNoise);
}

function union<T>(left: Iterable<T>, right: Iterable<T>): T[] {
  return [...new Set([...left, ...right])].sort();
}

function compareValues(kind: string, left: Record<string, Json>, right: Record<string, Json>): InputDifference[] {
  const show = (value: Json | undefined) => value === undefined ? "not set" : canonicalText(value);
  return union(Object.keys(left), Object.keys(right))
    .filter((name) => show(left[name]) !== show(right[name]))
    .map((name) => ({ what: `${kind} ${name}: ${show(left[name])} → ${show(right[name])}` }));
}

async function compareInputs([left, right]: [SpecRecord, SpecRecord], readers: ReadBlob[]): Promise<InputDifference[]> {
  const [then, now] = [left, right].map((spec) => Map.groupBy(inputFiles(spec), ({ use, path }) => `${path} (${use})`));
  const found: InputDifference[] = [];
  for (const name of union(then!.keys(), now!.keys())) {
    const [before, after] = [then!.get(name), now!.get(name)];
    const [a, b] = [before, after].map((files) => files?.map(recordedDigest).sort().join() || undefined);
    const change = !before ? "is used only by the second" : !after ? "is used only by the first" : changeOf(a, b);
    if (!change) continue;
    const sources = before?.[0]?.use === "spec" &&
      await Promise.all([left, right].map(({ source }, i) => source && readers[i]!(source.digest)));
    found.push({ what: `${name} ${change}`, texts: sources ? sources.map(asText) as Texts : undefined });
  }
  return [
    ...found,
    ...compareValues("param", left.context.params, right.context.params),
    ...compareValues("setting", left.context.settings, right.context.settings),
  ];
}

function endingOf(side: Canonicalizer): Ending {
  const { spec } = side;
  const error = spec.flaky ? attemptsOf(spec).findLast(({ error }) => error)?.error : spec.error;
  return { outcome: spec.flaky ? "flaky" : spec.status, failure: error && gistOf(error.message, side) };
}

function compareEndings(left: Canonicalizer, right: Canonicalizer): SpecDifference["endings"] {
  const [a, b] = [endingOf(left), endingOf(right)];
  if (a.outcome === b.outcome && a.failure === b.failure) return undefined;
  return { sides: [a, b], isNoise: a.outcome === b.outcome && isNoise(a.failure ?? "", b.failure ?? "") };
}

/** Both are read by the `volatile` rules of both, or a rule that one lacks would show as a change wherever it matches. */
function withSharedRules(spec: SpecRecord, both: SpecRecord[]): SpecRecord {
  const rules = both.flatMap(({ context }) => context.settings.volatile ?? []);
  const volatile = [...new Map(rules.map((rule) => [canonicalText(rule), rule])).values()];
  return { ...spec, context: { ...spec.context, settings: { ...spec.context.settings, volatile } } };
}

async function compareSpecs(specs: [SpecRecord, SpecRecord], folders: string[]): Promise<SpecDifference> {
  const readers = folders.map(blobReader);
  const sideOf = (i: 0 | 1) => new Canonicalizer(withSharedRules(specs[i], specs), readers[i]!);
  const [left, right] = [sideOf(0), sideOf(1)];
  return {
    id: specs[0].id,
    endings: compareEndings(left, right),
    step: await firstStepDifference(left, right),
    responses: await compareResponses([left, right]),
    inputs: await compareInputs(specs, readers),
  };
}

/** An entry for every spec of either run. It goes by the records themselves, not by their stored digests. */
export async function diffRuns(first: StoredRun, second: StoredRun): Promise<SpecDifference[]> {
  const [then, now] = [first, second].map(({ record }) => new Map(record.specs.map((spec) => [spec.id, spec])));
  const found: SpecDifference[] = [];
  for (const id of union(then!.keys(), now!.keys())) {
    const [a, b] = [then!.get(id), now!.get(id)];
    if (a && b) found.push(await compareSpecs([a, b], [first.folder, second.folder]));
    else found.push({ id, onlyIn: a ? 0 : 1, inputs: [], responses: [] });
  }
  return found;
}
