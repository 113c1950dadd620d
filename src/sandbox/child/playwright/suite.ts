/** The tree of suites, hooks and tests that a module declares. */
import type { Annotation, DeclaredTest } from "../../../protocol/messages.ts";
import { stackOf } from "../stack.ts";
import type { Body, Fixtures, Pool } from "./fixtures.ts";

export type HookKind = "beforeAll" | "afterAll" | "beforeEach" | "afterEach";
export type ModifierKind = "skip" | "fixme" | "fail" | "slow";
export type Mode = "default" | "parallel" | "serial";

interface Declared {
  /** Empty for the file, and for a group without a title. */
  title: string;
  parent: Suite | undefined;
  site: Error;
  tags: string[];
  annotations: Annotation[];
  locks?: string[];
  isOnly: boolean;
}

export interface Suite extends Declared {
  entries: (Suite | Test)[];
  hooks: { kind: HookKind; body: Body; site: Error }[];
  /** Those whose condition needs fixtures. */
  modifiers: { kind: ModifierKind; condition: Body; description?: string; site: Error }[];
  uses: { fixtures: Fixtures; site: Error }[];
  mode?: Mode;
  retries?: number;
  timeout?: number;
}

export interface Test extends Declared {
  parent: Suite;
  body: Body;
  pool: Pool;
}

export function newSuite(declared: Declared): Suite {
  return { ...declared, entries: [], hooks: [], modifiers: [], uses: [] };
}

/** Outermost first. */
export function suitesOf({ parent }: Declared): Suite[] {
  return parent ? [...suitesOf(parent), parent] : [];
}

export function testsOf(entry: Suite | Test): Test[] {
  return "entries" in entry ? entry.entries.flatMap(testsOf) : [entry];
}

export function titlesOf(test: Test): string[] {
  return [...suitesOf(test).map(({ title }) => title).filter(Boolean), test.title];
}

export function tagsOf(test: Test): string[] {
  const inTitles = titlesOf(test).join(" ").match(/(?<=^|\s)@\S+/g) ?? [];
  return [...new Set([...inTitles, ...[...suitesOf(test), test].flatMap(({ tags }) => tags)])];
}

export function locksOf(test: Test): string[] {
  return [...new Set([...suitesOf(test), test].flatMap(({ locks = [] }) => locks))];
}

export function annotationsOf(test: Test): Annotation[] {
  return [...suitesOf(test), test].flatMap(({ annotations }) => annotations);
}

export function inherited<Key extends "retries" | "timeout">(test: Test, key: Key): number | undefined {
  return suitesOf(test).findLast((suite) => suite[key] !== undefined)?.[key];
}

/** An `only` inside another narrows it. */
function focused(entry: Suite | Test): Test[] {
  const inner = "entries" in entry ? entry.entries.flatMap(focused) : [];
  return inner.length || !entry.isOnly ? inner : testsOf(entry);
}

/** What must run in one process, in order: the outermost suite that does not leave its tests free. */
function chainOf(test: Test, isFileParallel: boolean): Suite | Test {
  let isParallel = isFileParallel;
  const suites = suitesOf(test);
  const modes = suites.map(({ mode }) => isParallel = mode ? mode === "parallel" : isParallel);
  // Tests that share a beforeAll stay together, so that what each record holds does not depend on scheduling.
  const hasSharedHooks = ({ hooks }: Suite) => hooks.some(({ kind }) => kind.endsWith("All"));
  const opened = modes.lastIndexOf(true);
  const from = modes.indexOf(true, modes.lastIndexOf(false, Math.max(opened, 0)) + 1);
  return (opened < 0 ? suites[0] : suites.slice(from, opened + 1).find(hasSharedHooks) ?? suites[opened + 1]) ?? test;
}

export function describeTests(root: Suite, isFileParallel: boolean): DeclaredTest[] {
  const only = new Set(focused(root));
  const numbers = new Map<object, number>();
  const numberOf = (entry: object) => numbers.get(entry) ?? numbers.set(entry, numbers.size).size - 1;
  return testsOf(root).map((test) => ({
    titles: titlesOf(test),
    tags: tagsOf(test),
    annotations: annotationsOf(test),
    at: stackOf(test.site),
    isOnly: only.has(test),
    locks: locksOf(test),
    retries: inherited(test, "retries") ?? null,
    chain: numberOf(chainOf(test, isFileParallel)),
    unit: numberOf(suitesOf(test).find(({ mode }) => mode === "serial") ?? test),
  }));
}
