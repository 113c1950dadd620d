/** Shards can agree on their specs' ids and still come from different commits, or have been run differently. */
import { UsageError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import type { Json } from "../base/value_codec.ts";
import { canonicalText } from "../base/canonical_json.ts";
import type { StoredRun } from "./read_run.ts";
import type { RunRecord } from "./record.ts";

export const ONE_DIVISION = "Run every shard from one commit, with the same paths and flags";

/** Undefined where a shard cannot tell: it has no specs, or an earlier version wrote it. */
type Values = (record: RunRecord) => Record<string, Json | undefined> | undefined;

function refusal(first: string, second: string, what: string): UsageError {
  return new UsageError(`Cannot merge ${first} and ${second}: they differ in ${what}`, { next: ONE_DIVISION });
}

function checkValues(runs: StoredRun[], kind: string, valuesOf: Values): void {
  const sides = runs.map(({ folder, record }) => ({ folder, values: valuesOf(record) })).filter(({ values }) => values);
  for (const name of new Set(sides.flatMap(({ values }) => Object.keys(values!)))) {
    const texts = sides.map(({ values }) =>
      Object.hasOwn(values!, name) && values![name] !== undefined ? canonicalText(values![name]) : "not set"
    );
    const odd = texts.findIndex((text) => text !== texts[0]);
    if (odd < 0) continue;
    const both = `${clip(texts[0]!, 200)} and ${clip(texts[odd]!, 200)}`;
    throw refusal(sides[0]!.folder, sides[odd]!.folder, `the ${kind} ${name} (${both})`);
  }
}

function checkSpecsAndCode(runs: StoredRun[]): void {
  const seen = new Map<string, { value: string | undefined; folder: string }>();
  for (const { folder, record: { specs, shard } } of runs) {
    const ran = specs.flatMap(({ files }) => files.filter(({ use }) => use === "spec" || use === "import"));
    const facts = [
      ...specs.map(({ id }) => [`which of them ran ${id}`, folder] as const),
      ...[...shard!.code?.files ?? [], ...ran].map(({ path, digest }) => [`the content of ${path}`, digest] as const),
    ];
    for (const [what, value] of facts) {
      const first = seen.get(what) ?? { value, folder };
      seen.set(what, first);
      if (first.value === value) continue;
      if (first.folder !== folder) throw refusal(first.folder, folder, what);
      throw new UsageError(`Cannot merge ${folder}: ${what} changed while it ran`, { next: "Run that shard again" });
    }
  }
}

/** With no file changed, a new one can still take over an import. */
function checkImports(runs: StoredRun[]): void {
  const sides = runs.flatMap(({ folder, record: { shard } }) =>
    shard!.code?.isWhole ? [{ folder, paths: new Set(shard!.code.files.map(({ path }) => path)) }] : []
  );
  for (const { folder, paths } of sides) {
    const [odd] = paths.symmetricDifference(sides[0]!.paths);
    if (odd) throw refusal(sides[0]!.folder, folder, `whether ${odd} is imported`);
  }
}

/**
 * @param runs All the shards of one division.
 * @param mayDiffer The settings in specs' records that each shard may choose for itself.
 * @throws {UsageError} With the first difference.
 */
export function checkAgreement(runs: StoredRun[], mayDiffer: string[]): void {
  checkValues(runs, "param", ({ specs }) => specs[0]?.context.params);
  const unset = Object.fromEntries(mayDiffer.map((key) => [key, undefined]));
  checkValues(runs, "setting", ({ specs: [first] }) =>
    // Those of a team's suite differ from project to project, and its config is among the code.
    first && !first.context.settings.suite ? { ...first.context.settings, ...unset } : undefined);
  checkValues(runs, "setting", ({ shard }) => shard!.settings);
  checkSpecsAndCode(runs);
  checkImports(runs);
}
