/** Finds what receivers and selectors stand for in the object tree. */
import { TabspecError } from "../../base/errors.ts";
import type { Context } from "../../browser/context.ts";
import type { DialectName, Receiver, ReceiverOf } from "../../protocol/objects.ts";
import type { Handle } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import { legsOf, type Target, targetOf, type TargetStep } from "../../tab/target.ts";
import { parseArguments } from "./arguments.ts";
import type { ScriptObject } from "./receivers.ts";
import { type Reading, REFINERS } from "./refiners.ts";
import type { Remotes } from "./remotes.ts";
import { onlyVisible, requireSameFrame, splitAtFrames } from "./steps.ts";

export interface SelectorSyntax {
  /** A selector goes to the engine as it is written, without tabspec's own forms and refs. */
  isPlain: boolean;
  /** Every locator must match only one element. */
  isStrict: boolean;
  /** Actions are tried whether or not they can have an effect. */
  isLenient?: boolean;
  /** The script's own selector engines. */
  engines?: Record<string, string>;
}

export const OWN_SYNTAX: SelectorSyntax = { isPlain: false, isStrict: false };

/** A document, or a way to elements from one. */
export interface Place {
  context: Context;
  tab: Tab;
  frameId: string;
  /** The element that a call is about. Without steps, the frame's document. */
  target: Target;
  syntax: SelectorSyntax;
  /** The handle that the way begins at, if it does. */
  handle?: Handle;
}

function stepsFor(selector: string, { isPlain, engines }: SelectorSyntax): TargetStep[] {
  const step = { by: "selector", selector } as const;
  return isPlain ? splitAtFrames({ ...step, isPlain, ...engines && { engines } }) : [step];
}

export function documentOf(frameId: string): Target {
  return { frameId, steps: [], strict: false };
}

export class Places {
  constructor(readonly remotes: Remotes, readonly syntaxOf: (dialect: DialectName) => SelectorSyntax) {}

  /**
   * Undefined for what is not in a tab. Its handle or its tab may have ended.
   *
   * @param isPart It is an argument of another locator.
   */
  find(receiver: Receiver, isPart = false): Place | undefined {
    if (receiver.kind === "locator") return this.#follow(receiver, isPart);
    if (!("tab" in receiver)) return undefined;
    const { remotes } = this;
    const { tab, handle } = receiver.kind === "handle"
      ? remotes.handle(receiver.id)
      : { tab: remotes.tab(receiver.tab), handle: undefined };
    const frameId = "frameId" in receiver
      ? receiver.frameId
      : receiver.kind === "value"
      ? remotes.value(receiver.id).value.frameId
      : tab.mainFrame.id;
    const syntax = { ...this.syntaxOf(receiver.dialect), engines: remotes.selectors?.engines };
    const target = { ...handle ? targetOf(handle) : documentOf(frameId), isLenient: syntax.isLenient };
    return { context: remotes.browser.contextOf(tab), tab, frameId: target.frameId, target, syntax, handle };
  }

  /** Where the element is that an argument stands for. Undefined if it stands for none. */
  ofElement({ receiver }: ScriptObject, isPart = false): Place | undefined {
    const place = this.find(receiver, isPart);
    if (place?.handle?.endedBy) throw place.handle.endedBy;
    return place?.target.steps.length ? place : undefined;
  }

  #follow({ base, chain }: ReceiverOf<"locator">, isPart: boolean): Place | undefined {
    const from = this.find(base);
    if (!from) throw new TabspecError(`a ${base.kind} has no locators`);
    let { steps } = from.target;
    const wayOf: Reading["wayOf"] = (chosen) => {
      if (typeof chosen === "string") return stepsFor(chosen, from.syntax);
      const inner = this.ofElement(chosen, true);
      if (inner && inner.frameId !== from.frameId && from.syntax.isStrict) {
        throw new TabspecError("its locators must belong to the same frame");
      }
      return inner?.target.steps ?? [];
    };
    const reading: Reading = {
      testIdAttribute: this.remotes.selectors?.testIdAttribute ?? from.context.testIdAttribute,
      candidates: from.context.locatesOnlyVisible && from.syntax.isStrict ? onlyVisible : (all) => all,
      wayOf,
      stepsOf(chosen) {
        const way = wayOf(chosen);
        if (from.syntax.isStrict) requireSameFrame(way, steps);
        return legsOf({ ...from.target, steps: way }).at(-1)!;
      },
    };
    let strict = from.syntax.isStrict;
    for (const { member, args } of chain) {
      const refiner = Object.values(REFINERS).find((group) => Object.hasOwn(group, member))?.[member];
      if (!refiner) throw new TabspecError(`a locator has no ${member}`);
      steps = refiner.refine(steps, parseArguments(member, refiner.parameters, args) as never, reading);
      strict ||= !!refiner.isStrict;
    }
    return { ...from, target: { ...from.target, steps: isPart ? steps : reading.candidates(steps), strict } };
  }

  /** What `chosen` means when it is given to a call on `scope`. */
  narrow(scope: Pick<Place, "tab" | "target" | "syntax">, chosen: string | ScriptObject): Target {
    const { tab, target, syntax } = scope;
    if (typeof chosen === "string") return { ...target, steps: [...target.steps, ...stepsFor(chosen, syntax)] };
    const place = this.ofElement(chosen);
    if (!place) throw new TabspecError(`a ${chosen.receiver.kind} is not a selector, a handle or a locator`);
    if (place.tab !== tab) throw new TabspecError("the element belongs to another tab");
    return place.target;
  }
}

/** What `chosen` means inside the call's own target. */
export function within(scope: Place & { places: Places }, chosen: string | ScriptObject): Target {
  return scope.places.narrow(scope, chosen);
}

/** What `chosen` means in the whole document of the call's target. */
export function inDocument(scope: Place & { places: Places }, chosen: string | ScriptObject): Target {
  return scope.places.narrow({ ...scope, target: documentOf(scope.frameId) }, chosen);
}
