/** Chooses, from all that ran on a tab, the statements that go into a spec. */
import type { Node } from "@babel/types";
import type { TracedCall } from "../../../calls/core/call_trace.ts";
import type { SpecErrorRecord, SpecStatus } from "../../../evidence/record.ts";
import { reachOf, replayOf, tolerating, tookEffect } from "./failed.ts";
import type { Joinable } from "./join.ts";
import { declaredBy, keepNeeded, type Offering } from "./needs.ts";
import { type Pause, waitsFor } from "./pauses.ts";
import { mainIn, Tree } from "./tree.ts";

export interface Ran extends Omit<Joinable, "edits"> {
  status: SpecStatus;
  error?: SpecErrorRecord;
  calls: TracedCall[];
  /** What the page went on to do before the next script began. */
  pause?: Pause;
}

export interface Part extends Joinable {
  /** Those that its code made. */
  calls: TracedCall[];
}

export interface Selection {
  parts: Part[];
  /** The numbers of the scripts that gave only names. */
  lenders: number[];
  /** The numbers of those with a statement that is allowed to fail. */
  tolerated: number[];
}

interface Plan extends Offering, Pick<ReturnType<typeof reachOf>, "broken"> {
  script: Ran;
  isChosen: boolean;
  /** Stands in for the broken statement. Without it, that one stays if it did something. */
  replay?: string;
  effects: TracedCall[];
}

function treeOf({ code }: Ran): Tree | undefined {
  try {
    return new Tree(code);
  } catch {
    // It failed for that reason, before it did anything.
    return undefined;
  }
}

function planFor(script: Ran, tree: Tree, isChosen: boolean): Plan {
  const { finished, broken, effects } = script.status === "passed"
    ? { finished: tree.statements, broken: undefined, effects: [] }
    : reachOf(tree, script.calls, script.error);
  const acting = new Set(script.calls.filter(tookEffect).map(({ origin }) => tree.statementAt(origin)));
  const isHoisted = (node: Node) => node.type === "FunctionDeclaration" || node.type === "ImportDeclaration";
  const spare = tree.statements.filter((node) =>
    isHoisted(node) || (finished.includes(node) && node.type !== "ReturnStatement" && !mainIn(node) &&
      (declaredBy(node).length > 0 || !acting.has(node)))
  );
  // A failed script's helpers are kept only if they are used, since they may be why it failed.
  const kept = new Set(isChosen ? finished.filter((node) => script.status === "passed" || !isHoisted(node)) : []);
  const plan = { script, tree, isChosen, kept, spare, broken, effects: isChosen ? effects : [] };
  if (!plan.effects.length) return plan;
  const isLast = !finished.some((node) => acting.has(node) && node.start! > broken!.start! && !mainIn(broken!));
  const replay = isLast ? replayOf(effects) : undefined;
  if (!replay) kept.add(broken!);
  return { ...plan, replay };
}

function partsOf({ script, tree, kept, broken, replay, effects }: Plan): Part[] {
  const { number, code, params } = script;
  const isKept = ({ origin }: Pick<Partial<TracedCall>, "origin">) => {
    const statement = tree.statementAt(origin);
    return !statement || kept.has(statement);
  };
  const edits = [
    ...tree.statements.filter((node) => !kept.has(node)).map((node) => tree.removalOf(node)),
    ...broken && kept.has(broken) && effects.length && !replay ? tolerating(broken) : [],
  ];
  const own = { number, code, params, edits, refs: script.refs.filter(isKept), calls: script.calls.filter(isKept) };
  if (!replay) return kept.size ? [own] : [];
  // A handle is written out as its ref, wherever that was first used.
  const refs = script.refs.filter(({ written }) => replay.includes(JSON.stringify(written))).map((use) => ({
    ...use,
    position: undefined,
    member: use.member === "id" ? "ref" : use.member,
  }));
  const calls = effects.map((call) => ({ ...call, position: undefined }));
  return [...kept.size ? [own] : [], { number, code: replay, params: {}, refs, calls }];
}

function isLook({ about }: TracedCall): boolean {
  return about === "observation" || about === "snapshot" || about === "picture";
}

/** @param all Every script of the tab, in order. */
export function select(all: Ran[], chosen: Ran[]): Selection {
  const plans = all.filter(({ number }) => number <= chosen.at(-1)!.number).flatMap((script) => {
    const tree = treeOf(script);
    return tree ? planFor(script, tree, chosen.includes(script)) : [];
  });
  keepNeeded(plans);

  const parts = plans.map(partsOf);
  const withWaits = plans.flatMap(({ script: { number, calls }, isChosen, effects, replay }, index) => {
    if (!isChosen || !calls.some(({ effect }) => effect === "acts")) return parts[index]!;
    // The pause lasts through the scripts that only looked.
    const end = all.findIndex((later) => later.number > number && later.calls.some(tookEffect));
    const pauses = all.slice(0, end < 0 ? undefined : end).filter((each) => each.number >= number);
    const next = parts.slice(index + 1).flat().flatMap(({ calls }) => calls).find((call) => !isLook(call));
    const url = pauses.findLast(({ pause }) => pause?.url)?.pause?.url;
    // A response can be waited for only straight after its action, and a statement inside `try` goes on past that.
    const code = waitsFor({ ...(replay || !effects.length) && pauses[0]!.pause, url }, next);
    return [...parts[index]!, ...code ? [{ number, code, params: {}, refs: [], calls: [] }] : []];
  });
  const numbersOf = (test: (plan: Plan) => boolean) => plans.filter(test).map(({ script }) => script.number);
  return {
    parts: withWaits,
    lenders: numbersOf(({ isChosen, kept }) => !isChosen && kept.size > 0),
    tolerated: numbersOf(({ effects, replay }) => effects.length > 0 && !replay),
  };
}
