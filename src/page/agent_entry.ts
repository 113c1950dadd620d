/** The program that answers the tab, installed once per document in a world apart from the page's scripts. */
import { decodeValue } from "../base/value_codec.ts";
import { preview } from "./dom.ts";
import { nodeByKey } from "./nodes.ts";
import { type Operations, operations } from "./operations.ts";
import { NotYet, type Outcome, Refusal } from "./outcome.ts";
import { Resolver } from "./resolve.ts";

/** @returns An {@link Outcome} as JSON. */
async function call(name: keyof Operations, encodedArgs: string): Promise<string> {
  const find = new Resolver();
  let outcome: Outcome<unknown>;
  try {
    const operation = operations[name] as (find: Resolver, ...args: unknown[]) => unknown;
    outcome = { kind: "done", value: await operation(find, ...decodeValue(encodedArgs) as unknown[]) };
  } catch (error) {
    if (error instanceof NotYet) outcome = { kind: "notYet", reason: error.message, next: error.next };
    else if (error instanceof Refusal) {
      outcome = { kind: "refused", reason: error.message, next: error.next, nearest: error.nearest };
    } else outcome = { kind: "refused", reason: `the page refused: ${error}` };
  }
  const found = outcome.kind !== "done" && find.found ? preview(find.found) : undefined;
  return JSON.stringify({ ...outcome, matches: find.matches, found });
}

export default { call, element: nodeByKey };
