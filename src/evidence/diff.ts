/** Where do two runs part? */
import { asText } from "../base/text.ts";
import type { Json } from "../base/value_codec.ts";
import { type CanonicalExchange, Canonicalizer } from "./canonical.ts";
import { canonicalText } from "../base/canonical_json.ts";
import { changeOf, inputFiles, recordedDigest } from "./file_evidence.ts";
import type { StoredRun } from "./read_run.ts";
import type { ResponseRecord, SpecRecord } from "./record.ts";
import { blobReader } from "./run_folder.ts";
import { firstStepDifference, type StepDifference } from "./step_difference.ts";

/** Two versions of some content. A text is absent where the content is not text. */
export type Texts = [string | undefined, string | undefined];

export interface InputDifference {
  what: string;
  texts?: Texts;
}

export interface ResponseDifference {
  /** A side is absent if that run made no such request. */
  sides: [CanonicalExchange | undefined, CanonicalExchange | undefined];
  requestBodies?: Texts;
  bodies?: Texts;
}

export interface SpecDifference {
  id: string;
  /** The one run that has this spec, if the other lacks it. */
  onlyIn?: 0 | 1;
  inputs: InputDifference[];
  step?: StepDifference;
  responses: ResponseDifference[];
}

export function differs({ onlyIn, inputs, step, responses }: SpecDifference): boolean {
  return onlyIn !== undefined || inputs.length > 0 || !!step || responses.length > 0;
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

async function compareInputs(sides: Canonicalizer[]): Promise<InputDifference[]> {
  const [left, right] = sides.map(({ spec }) => spec) as [SpecRecord, SpecRecord];
  const [then, now] = [left, right].map((spec) => Map.groupBy(inputFiles(spec), ({ use, path }) => `${path} (${use})`));
  const found: InputDifference[] = [];
  for (const name of union(then!.keys(), now!.keys())) {
    const [before, after] = [then!.get(name), now!.get(name)];
    const [a, b] = [before, after].map((files) => files?.map(recordedDigest).sort().join() || undefined);
    const change = !before ? "is used only by the second" : !after ? "is used only by the first" : changeOf(a, b);
    if (!change) continue;
    const sources = before?.[0]?.use === "spec" &&
      await Promise.all(sides.map((side) => side.spec.source && side.readBlob(side.spec.source.digest)));
    found.push({ what: `${name} ${change}`, texts: sources ? sources.map(asText) as Texts : undefined });
  }
  return [
    ...found,
    ...compareValues("param", left.context.params, right.context.params),
    ...compareValues("setting", left.context.settings, right.context.settings),
  ];
}

interface Fetched {
  record: ResponseRecord;
  exchange: CanonicalExchange;
  side: Canonicalizer;
}

async function compareResponses(sides: Canonicalizer[]): Promise<ResponseDifference[]> {
  const [left, right] = await Promise.all(
    sides.map((side) =>
      Promise.all(
        side.finished.map(async (record): Promise<Fetched> => ({
          record,
          side,
          exchange: await side.exchange(record),
        })),
      )
    ),
  ) as [Fetched[], Fetched[]];
  // What both have, in whatever order, is no difference.
  const unmatched = Map.groupBy(right, ({ exchange }) => canonicalText(exchange));
  const onlyLeft = left.filter(({ exchange }) => !unmatched.get(canonicalText(exchange))?.shift());
  const requestOf = ({ exchange }: Fetched) => `${exchange.method} ${exchange.url}`;
  const onlyRight = Map.groupBy([...unmatched.values()].flat(), requestOf);
  const pairs = onlyLeft.map((one): [Fetched?, Fetched?] => [one, onlyRight.get(requestOf(one))?.shift()]);
  pairs.push(...[...onlyRight.values()].flat().map((one): [Fetched?, Fetched?] => [undefined, one]));

  return await Promise.all(pairs.map(async ([a, b]) => {
    const textsOf = async (part: "body" | "requestBody", headers: "headers" | "requestHeaders") => {
      if (!a || !b || a.exchange[part] === b.exchange[part]) return undefined;
      const bodies = await Promise.all(
        [a, b].map(({ side, record }) => side.body(record[part], record[headers]["content-type"])),
      );
      return bodies.map(asText) as Texts;
    };
    const sides: ResponseDifference["sides"] = [a?.exchange, b?.exchange];
    return {
      sides,
      requestBodies: await textsOf("requestBody", "requestHeaders"),
      bodies: await textsOf("body", "headers"),
    };
  }));
}

/** An entry for every spec of either run. It goes by the records themselves, not by their stored digests. */
export async function diffRuns(first: StoredRun, second: StoredRun): Promise<SpecDifference[]> {
  const runs = [first, second].map(({ folder, record }) => ({
    folder,
    specs: new Map(record.specs.map((spec) => [spec.id, spec])),
  }));
  const found: SpecDifference[] = [];
  for (const id of union(runs[0]!.specs.keys(), runs[1]!.specs.keys())) {
    const sides = runs.flatMap(({ folder, specs }) =>
      specs.has(id) ? [new Canonicalizer(specs.get(id)!, blobReader(folder))] : []
    );
    if (sides.length < 2) found.push({ id, onlyIn: runs[0]!.specs.has(id) ? 0 : 1, inputs: [], responses: [] });
    else {
      const step = await firstStepDifference(sides[0]!, sides[1]!);
      found.push({ id, inputs: await compareInputs(sides), step, responses: await compareResponses(sides) });
    }
  }
  return found;
}
