/** Runs a script's functions in the page. */
import { TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import { encodeValue, fromStored, UncarriableError } from "../base/value_codec.ts";
import type { Evaluation } from "../page/protocol.ts";
import { Retry } from "./elements.ts";
import { ScriptFunction, toPageFunction } from "./page_function.ts";
import type { Tab } from "./tab.ts";
import type { ElementRef } from "./target.ts";

/** An element among the arguments. */
export class ElementArgument {
  constructor(readonly element: ElementRef) {}
}

/** A value that stays in its page or worker. */
export class HeldValue {
  static #count = 0;
  readonly key: string = `v${HeldValue.#count++}`;
  preview = "";
  isNode = false;

  constructor(readonly frameId: string) {}
}

/** Among the arguments, a function by which the page calls the script's one of this name. */
export class CallbackArgument {
  constructor(readonly name: string) {}
}

export interface PageCall {
  frameId: string;
  code: ScriptFunction | string;
  args: unknown[];
  /** Values go both ways with the codec's `exact` fidelity, and a node in the result is named rather than refused. */
  isExact?: boolean;
  /** An element among the arguments may have left the page. */
  takesDetached?: boolean;
  /** Gets the result, which then stays where it is. */
  into?: HeldValue;
}

let nextToken = 1;

/** @param keys Gets those of the elements, which must be lent. */
export function encodeArguments(args: unknown[], frameId?: string, keys: string[] = [], isExact = false): string {
  return encodeValue(
    args,
    (value, place) => {
      if (value instanceof CallbackArgument) return { type: "callback", value: value.name };
      if (value instanceof HeldValue) {
        if (value.frameId !== frameId) throw new UncarriableError(`${place()} is a handle of another frame`);
        return { type: "held", value: value.key };
      }
      if (value instanceof ScriptFunction) {
        throw new UncarriableError(`${place()} is a function, which cannot be sent to the page`);
      }
      if (!(value instanceof ElementArgument)) return undefined;
      if (value.element.frameId !== frameId) throw new UncarriableError(`${place()} is a handle of another frame`);
      return { type: "element", value: keys.push(value.element.key) - 1 };
    },
    "arguments",
    isExact ? "exact" : "plain",
  );
}

function prepare(tab: Tab, progress: Progress, call: PageCall, onlyTruthy: boolean) {
  const { frameId, code, args, isExact, takesDetached, into } = call;
  const fn = toPageFunction(code);
  const keys: string[] = [];
  const encodedArgs = encodeArguments(args, frameId, keys, isExact);

  return async (): Promise<Evaluation> => {
    // The first try tells the page's world to listen, should it have stopped. The function has not run by then.
    for (let tries = 0; tries < 2; tries++) {
      const token = nextToken++;
      if (keys.length) await tab.elements.inFrame(progress, frameId, "lend", keys, token, takesDetached);
      const answer = await tab.link.evaluate(progress, frameId, fn, encodedArgs, {
        token,
        elementCount: keys.length,
        onlyTruthy,
        isExact,
        holdAs: into?.key,
      });
      if (answer.kind === "stale") throw new TabspecError("the handle is stale: the page has navigated");
      if (answer.kind === "value" && into) Object.assign(into, answer.held);
      if (answer.kind !== "notLent") return answer;
    }
    throw new TabspecError("the handle could not be passed to the page's scripts");
  };
}

function explainThrow({ name, message }: Extract<Evaluation, { kind: "threw" }>): { reason: string; next?: string } {
  // Chromium and WebKit word this differently.
  const unknown = name === "ReferenceError" && /^(?:(\S+) is not defined|Can't find variable: (\S+))$/.exec(message);
  if (!unknown) return { reason: `the page threw ${name ? `${name}: ` : ""}${message}` };
  const variable = unknown[1] ?? unknown[2];
  return {
    reason: `the page threw ReferenceError: ${variable} is not defined`,
    next:
      "The function runs in the page and cannot see the script's variables. If that is one, pass it as an argument: " +
      `evaluate((${variable}) => …, ${variable})`,
  };
}

export async function evaluate(tab: Tab, progress: Progress, call: PageCall): Promise<unknown> {
  const run = prepare(tab, progress, call, false);
  const answer = await tab.navigation.follow(progress, call.frameId, run, () => progress.liftDefaultLimit());
  tab.selections.noteCode(typeof call.code === "string" ? call.code : call.code.source);
  if (answer.kind === "threw") {
    const { reason, next } = explainThrow(answer);
    throw new TabspecError(reason, { next });
  }
  if (answer.kind === "uncarriable") {
    throw new TabspecError(`${answer.message}, which cannot be returned from the page`, {
      next: "Return plain data, such as element.textContent. To return nothing, put the function's body in braces",
    });
  }
  return answer.kind === "value" ? fromStored(answer.value, (_, name) => name) : undefined;
}

export function waitForFunction(
  tab: Tab,
  progress: Progress,
  call: PageCall,
  { intervalMs, endsOnThrow }: { intervalMs?: number; endsOnThrow?: boolean } = {},
): Promise<unknown> {
  const run = prepare(tab, progress, call, true);
  return tab.elements.retry(progress, async () => {
    const answer = await run();
    if (answer.kind === "value") return fromStored(answer.value, (_, name) => name);
    if (answer.kind === "threw" && endsOnThrow) {
      const { reason, next } = explainThrow(answer);
      throw new TabspecError(reason, { next });
    }
    // What it reads may not exist yet, so a throw is no reason to stop.
    progress.obstacle = answer.kind === "threw" ? explainThrow(answer) : { reason: "it still gives a falsy value" };
    progress.log(progress.obstacle.reason);
    throw new Retry();
  }, intervalMs);
}
