/** Learns `volatile` rules from several runs of an application that has not changed. */
import { canonicalText } from "../../base/canonical_json.ts";
import { memoize } from "../../base/memoize.ts";
import { isAsset } from "../../tab/assets.ts";
import { Canonicalizer, type ReadBlob } from "../canonical.ts";
import { digestOfJson } from "../digests.ts";
import type { StoredRun } from "../read_run.ts";
import type { SpecRecord } from "../record.ts";
import { blobReader } from "../run_folder.ts";
import type { PlacedRule } from "../volatile.ts";
import type { Samples } from "./narrow_rules.ts";
import { type Variation, variationsOf } from "./variations.ts";

export interface Proposal {
  rule: PlacedRule;
  samples: Samples;
}

export interface Unsettled extends Omit<Variation, "rule"> {
  spec: string;
}

/** A rule can lay bare the next: a steady address pairs two answers, and steady answers show a count. */
const MAX_ROUNDS = 8;
const MAX_LISTED_PLACES = 3;

const NO_BYTES = new Uint8Array();

interface Learnt extends Proposal {
  places: Set<string>;
  specs: Set<string>;
}

interface Sample {
  spec: SpecRecord;
  readBlob: ReadBlob;
  /** Its run was made to win or lose races, so it shows only which requests those are about. */
  isPaced: boolean;
}

function assetsOf({ responses }: SpecRecord): Set<string> {
  return new Set(responses.filter(isAsset).flatMap(({ body }) => "digest" in body ? [body.digest] : []));
}

/** Many files of one folder stand for that folder, since the next run's race will be lost by others. */
function withFolders(places: string[]): string[] {
  return [...Map.groupBy(places, (place) => /^(\w+:\/\/[^/]+)?\/[^/]+\//.exec(place)?.[0] ?? place).values()].flatMap(
    (files) => {
      if (files.length <= MAX_LISTED_PLACES) return files;
      const folders = files.map((file) => file.split("/").slice(0, -1));
      const depth = folders[0]!.findIndex((name, i) => folders.some((other) => other[i] !== name));
      return [`${folders[0]!.slice(0, depth < 0 ? undefined : depth).join("/")}/**`];
    },
  );
}

/** Pages of one kind, such as /repo/a and /repo/b. A shuffle of few items stays hidden in some of them by chance. */
function withSiblings(places: string[]): string[] {
  return [...Map.groupBy(places, (place) => place.replace(/[^/]*$/, "*"))]
    .flatMap(([folder, pages]) => pages.length > 1 ? [folder] : pages);
}

function oneOrAll(names: string[]): string | string[] {
  return names.length > 1 ? names.sort() : names[0]!;
}

function ruleOf({ rule: { url: _, ...learnt }, places, specs }: Learnt): PlacedRule {
  // Other specs may wait for the same request, and there it should count.
  const isOfFew = learnt.counts === "never" && specs.size <= MAX_LISTED_PLACES;
  const rule = { ...isOfFew && { spec: oneOrAll([...specs]) }, ...learnt };
  // A pattern that varies in many places belongs to the frame of all pages.
  if (!places.size || (rule.type && !rule.counts && places.size > MAX_LISTED_PLACES)) return rule;
  const widen = rule.anyOrder ? withSiblings : rule.type ? withFolders : (all: string[]) => all;
  return { url: oneOrAll(widen([...places])), ...rule };
}

export class Stabilizer {
  unsettled: Unsettled[] = [];
  readonly #learnt = new Map<string, Learnt>();
  readonly #samples = new Map<string, Sample[]>();
  readonly #failures = new Map<string, Unsettled>();

  get proposals(): Proposal[] {
    const all = [...this.#learnt.values()].map((learnt) => ({ rule: ruleOf(learnt), samples: learnt.samples }));
    const texts = new Set(all.map(({ rule }) => canonicalText(rule)));
    return all.filter(({ rule }) => rule.counts !== "once" || !texts.has(canonicalText({ ...rule, counts: "never" })));
  }

  /** @returns Whether the run showed anything new. */
  async learnFrom({ folder, record }: StoredRun, isPaced = false): Promise<boolean> {
    const readBlob = memoize(blobReader(folder));
    for (const spec of record.specs.filter(({ status }) => status !== "skipped")) {
      const { id, error, status } = spec;
      if (!error) this.#samples.set(id, [...this.#samples.get(id) ?? [], { spec, readBlob, isPaced }]);
      else if (!isPaced) {
        this.#failures.set(id, { spec: id, what: "its verdict", samples: [status, error.message.split("\n")[0]!] });
      }
    }
    const rulesNow = () => digestOfJson(this.proposals.map(({ rule }) => rule));
    const atFirst = rulesNow();
    for (let round = 0, before = ""; round < MAX_ROUNDS && before !== rulesNow(); round++) {
      before = rulesNow();
      const found = await this.#compareAll();
      // In the last round, one with a rule is one that its rule did not settle.
      this.unsettled = [...this.#failures.values(), ...found.map(({ rule: _, ...rest }) => rest)];
      for (const { rule, samples, spec } of found) if (rule) this.#learn(rule, samples, spec);
    }
    return rulesNow() !== atFirst;
  }

  #learn(rule: PlacedRule, samples: Samples, spec: string): void {
    const key = canonicalText({ ...rule, url: undefined });
    const learnt = this.#learnt.get(key) ?? { rule, samples, places: new Set(), specs: new Set() };
    learnt.specs.add(spec);
    for (const place of [rule.url ?? []].flat()) learnt.places.add(place);
    this.#learnt.set(key, learnt);
  }

  async #compareAll(): Promise<(Variation & { spec: string })[]> {
    const rules = this.proposals.map(({ rule }) => rule);
    const found = [];
    for (const [id, samples] of this.#samples) {
      const steady = samples.map(({ spec }) => assetsOf(spec)).reduce((common, next) => common.intersection(next));
      const [first, ...others] = samples.map(({ spec, readBlob }) => {
        const { settings } = spec.context;
        const volatile = [...settings.volatile ?? [], ...rules];
        // Most bytes are scripts and pictures that every run got, and need no look.
        const read: ReadBlob = (digest) => steady.has(digest) ? Promise.resolve(NO_BYTES) : readBlob(digest);
        return new Canonicalizer({ ...spec, context: { ...spec.context, settings: { ...settings, volatile } } }, read);
      });
      for (const [i, other] of others.entries()) {
        const variations = await variationsOf([first!, other]);
        const isPaced = samples[0]!.isPaced || samples[i + 1]!.isPaced;
        found.push(...variations.filter(({ rule }) => !isPaced || rule?.counts).map((each) => ({ ...each, spec: id })));
      }
    }
    return found;
  }
}
