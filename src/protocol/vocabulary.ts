/** The calls that the host answers, from which the script's objects are built. */
import type { DialectName, Kind } from "./objects.ts";
import type { MemberTraits } from "./traits.ts";

export interface DialectVocabulary {
  /** A dotted name, such as `keyboard.press`, is a member of an inner object. */
  members: { [kind in Kind]?: Record<string, MemberTraits> };
  events: string[];
  contextEvents: string[];
}

export interface Vocabulary {
  dialects: { [name in DialectName]?: DialectVocabulary };
  /** Members that make a locator from what they are called on. */
  refiners: Record<"any" | "locator", string[]>;
  /** The kinds of subject that each retrying matcher takes. */
  matchers: Record<string, Kind[]>;
}

/** A key such as `tool.*` stands for every name in its group. */
export function memberNamed<Member>(members: Record<string, Member> | undefined, name: string): Member | undefined {
  const key = [name, name.replace(/\..*/s, ".*")].find((each) => members && Object.hasOwn(members, each));
  return key === undefined ? undefined : members![key];
}
