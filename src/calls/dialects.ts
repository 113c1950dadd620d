/** The one place that knows the dialects, and what a script's process is told of them. */
import type { DialectName } from "../protocol/objects.ts";
import type { MemberTraits } from "../protocol/traits.ts";
import type { DialectVocabulary, Vocabulary } from "../protocol/vocabulary.ts";
import type { Dialect } from "./core/dialect.ts";
import { REFINERS } from "./core/refiners.ts";
import { MATCHER_SUBJECTS } from "./expect/mod.ts";
import { PLAYWRIGHT } from "./playwright/mod.ts";
import { SCRIPT } from "./script/mod.ts";

export const DIALECTS: Record<DialectName, Dialect> = { script: SCRIPT, playwright: PLAYWRIGHT };

function mapValues<From, To>(record: Record<string, From>, convert: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));
}

function describe({ members, events, contextEvents = {} }: Dialect): DialectVocabulary {
  const traitsOf = ({ effect, isInternal, givesBuffer, needsAwait, fidelity }: MemberTraits): MemberTraits => (
    { effect, isInternal, givesBuffer, needsAwait, fidelity }
  );
  return {
    members: mapValues<Record<string, MemberTraits>, Record<string, MemberTraits>>(
      members,
      (each) => mapValues(each, traitsOf),
    ),
    events: ["dialog", ...Object.keys(events)],
    contextEvents: ["dialog", ...Object.keys(contextEvents)],
  };
}

function vocabularyOf(...names: DialectName[]): Vocabulary {
  return {
    dialects: Object.fromEntries(names.map((name) => [name, describe(DIALECTS[name])])),
    refiners: { any: Object.keys(REFINERS.any), locator: Object.keys(REFINERS.locator) },
    matchers: MATCHER_SUBJECTS,
  };
}

export const SCRIPT_VOCABULARY: Vocabulary = vocabularyOf("script");
/** A module's `page` is Playwright's, and its `tab` a script's. */
export const MODULE_VOCABULARY: Vocabulary = vocabularyOf("script", "playwright");
