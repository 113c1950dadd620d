/** Works out how far a failed script came, and how to do that much again. */
import type { Node } from "@babel/types";
import type { SourcePosition } from "../../../base/errors.ts";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import type { TracedCall } from "../../../calls/core/call_trace.ts";
import type { SpecErrorRecord } from "../../../evidence/record.ts";
import { changesSomething } from "../../../protocol/traits.ts";
import { argumentFor } from "./flow.ts";
import { mainIn, type Tree } from "./tree.ts";

export function tookEffect(call: TracedCall): boolean {
  return changesSomething(call) && call.outcome !== "failed";
}

function originOf(error: SpecErrorRecord | undefined): SourcePosition | undefined {
  const caller = /^(.*):(\d+):(\d+)$/.exec(error?.callers?.at(-1) ?? "");
  if (caller) return { file: caller[1]!, line: Number(caller[2]), column: Number(caller[3]) };
  return error?.file && error.line ? { file: error.file, line: error.line, column: error.column ?? 1 } : undefined;
}

export interface Reach {
  /** The statements that ran to their end. */
  finished: Node[];
  /** The one that failed, unless that is not known. */
  broken?: Node;
  /** The calls of that one which took effect. */
  effects: TracedCall[];
}

export function reachOf(tree: Tree, calls: TracedCall[], error: SpecErrorRecord | undefined): Reach {
  // A main function runs after all else.
  const inOrder = tree.statements.toSorted((a, b) => Number(!!mainIn(a)) - Number(!!mainIn(b)));
  const indexOf = (position: SourcePosition | undefined) => inOrder.indexOf(tree.statementAt(position)!);
  // One that was cancelled or ran out of time may have no place of failure.
  const blamed = indexOf(originOf(error));
  const stop = blamed >= 0 ? blamed : indexOf(calls.at(-1)?.origin);
  if (stop < 0) return { finished: [], effects: [] };
  const effects = calls.filter(tookEffect);
  // A soft assertion, or a call that nobody awaited, lets the script go on.
  const end = Math.max(stop, ...effects.map(({ origin }) => indexOf(origin)));
  return {
    finished: inOrder.slice(0, end + 1).filter((_, index) => index !== stop),
    broken: inOrder[stop],
    effects: effects.filter(({ origin }) => indexOf(origin) === stop),
  };
}

/** The same calls one by one, if each can be written out. */
export function replayOf(effects: TracedCall[]): string | undefined {
  if (effects.some(({ code }) => !code)) return undefined;
  return effects.map(({ code, outcome }) =>
    outcome === "done" ? `await ${code};` : `await ${code}.catch(() => {}); // It failed after its input had been sent.`
  ).join("\n");
}

/** Lets `statement` do what it did, and fail as it did. */
export function tolerating(statement: Node): Edit[] {
  const { start, end } = spanOf(statement);
  const closing = "\n} catch { /* It failed when it was first run too, after part of it had taken effect. */ }";
  const main = mainIn(statement);
  if (!main) return [{ start, end: start, text: "try {\n  " }, { start: end, end, text: closing }];
  return [
    { start, end: spanOf(main).start, text: "try {\n  await (" },
    { start: spanOf(main).end, end, text: `)(${argumentFor(main)});${closing}` },
  ];
}
