/** Turns selectors, handles and locator chains into targets. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import type { QueryStep } from "../page/protocol.ts";
import type { Receiver } from "../sandbox/messages.ts";
import type { Tab } from "../tab/tab.ts";
import { legsOf, type Target, targetOf, type TargetStep } from "../tab/target.ts";
import { parseArguments } from "./definition.ts";
import { flag, pattern, selector } from "./parameters.ts";
import { ScriptObject } from "./receivers.ts";
import type { Remotes } from "./remotes.ts";

export interface Place {
  tab: Tab;
  target: Target;
  isPlaywright: boolean;
}

interface Refiner {
  parameters: Record<string, z.ZodType>;
  /** @param inner Gives the steps of a locator among the arguments. */
  steps(args: never, inner: (locator: ScriptObject) => QueryStep[]): TargetStep[];
}

function refiner<P extends Record<string, z.ZodType>>(
  parameters: P,
  steps: (args: { [Key in keyof P]: z.output<P[Key]> }, inner: (locator: ScriptObject) => QueryStep[]) => TargetStep[],
): Refiner {
  return { parameters, steps };
}

const locator = z.instanceof(ScriptObject, { error: "expected a locator" });
const filterOptions = z.strictObject({
  hasText: pattern.optional(),
  hasNotText: pattern.optional(),
  has: locator.optional(),
  hasNot: locator.optional(),
  visible: flag,
}).prefault({});
const roleOptions = z.strictObject({
  name: pattern.optional(),
  level: z.number().optional(),
  exact: flag,
  checked: flag,
  disabled: flag,
  expanded: flag,
  includeHidden: flag,
  pressed: flag,
  selected: flag,
}).prefault({});

function filterStep(
  { has, hasNot, ...rest }: z.output<typeof filterOptions>,
  inner: (locator: ScriptObject) => QueryStep[],
): QueryStep {
  return { by: "filter", options: { ...rest, has: has && inner(has), hasNot: hasNot && inner(hasNot) } };
}

function byText(by: "text" | "label" | "placeholder" | "altText" | "title"): Refiner {
  const options = z.strictObject({ exact: flag }).prefault({});
  return refiner({ text: pattern, options }, ({ text, options }) => [{ by, text, exact: options.exact }]);
}

export const REFINERS: Record<"any" | "locator", Record<string, Refiner>> = {
  any: {
    locator: refiner({ selector, options: filterOptions }, ({ selector, options }, inner) => [
      ...typeof selector === "string" ? [{ by: "selector", selector } as const] : inner(selector),
      filterStep(options, inner),
    ]),
    frameLocator: refiner(
      { selector: z.string() },
      ({ selector }) => [{ by: "selector", selector }, { by: "enterFrame" }],
    ),
    getByRole: refiner(
      { role: z.string(), options: roleOptions },
      ({ role, options }) => [{ by: "role", role, options }],
    ),
    getByText: byText("text"),
    getByLabel: byText("label"),
    getByPlaceholder: byText("placeholder"),
    getByAltText: byText("altText"),
    getByTitle: byText("title"),
    getByTestId: refiner({ text: pattern }, ({ text }) => [{ by: "testId", text }]),
  },
  locator: {
    contentFrame: refiner({}, () => [{ by: "enterFrame" }]),
    owner: refiner({}, () => []),
    describe: refiner({ description: z.string() }, () => []),
    first: refiner({}, () => [{ by: "nth", index: 0 }]),
    last: refiner({}, () => [{ by: "nth", index: -1 }]),
    nth: refiner({ index: z.number().int() }, ({ index }) => [{ by: "nth", index }]),
    filter: refiner({ options: filterOptions }, ({ options }, inner) => [filterStep(options, inner)]),
    and: refiner({ other: locator }, ({ other }, inner) => [{ by: "and", other: inner(other) }]),
    or: refiner({ other: locator }, ({ other }, inner) => [{ by: "or", other: inner(other) }]),
  },
};

function placeOfLocator(remotes: Remotes, { base, chain }: Extract<Receiver, { kind: "locator" }>): Place {
  const { tab, target, isPlaywright } = placeOf(remotes, base);
  const steps = [...target.steps];
  const inner = ({ receiver }: ScriptObject) => legsOf(placeOf(remotes, receiver).target).at(-1)!;
  for (const { member, args } of chain) {
    const found = Object.values(REFINERS).find((group) => Object.hasOwn(group, member))?.[member];
    if (!found) throw new TabspecError(`a locator has no ${member}`);
    const added = found.steps(parseArguments(member, found.parameters, args) as never, inner).map((step) => {
      if (step.by === "testId") return { ...step, attribute: remotes.settings.testIdAttribute };
      return step.by === "selector" && isPlaywright ? { ...step, isPlain: true } : step;
    });
    if (member === "owner" && steps.pop()?.by !== "enterFrame") {
      throw new TabspecError("only a frame locator has an owner");
    }
    // frameLocator("iframe").first() picks among the frames.
    const picksFrame = steps.at(-1)?.by === "enterFrame" && added[0]?.by === "nth";
    steps.splice(picksFrame ? -1 : steps.length, 0, ...added);
  }
  const strict = isPlaywright || chain.some(({ member }) => member.startsWith("getBy"));
  return { tab, target: { frameId: target.frameId, steps, strict }, isPlaywright };
}

/** The tab and the target that a receiver stands for. Those that have none get the spec's own document. */
export function placeOf(remotes: Remotes, receiver: Receiver): Place {
  if (receiver.kind === "locator") return placeOfLocator(remotes, receiver);
  const isPlaywright = !!receiver.playwright;
  if (receiver.kind === "handle") {
    const handle = remotes.handle(receiver.id);
    if (handle.isDisposed) throw new TabspecError("the handle has been disposed", { next: "Find the element again" });
    return { tab: handle.tab, target: targetOf(handle), isPlaywright };
  }
  const tab = remotes.tab("tab" in receiver ? receiver.tab : 0);
  return {
    tab,
    target: { frameId: receiver.kind === "frame" ? receiver.frameId : tab.mainFrame.id, steps: [], strict: false },
    isPlaywright,
  };
}

/** What `chosen` means when it is given to a call on `scope`. */
export function narrow(remotes: Remotes, scope: Place, chosen: string | ScriptObject): Target {
  if (typeof chosen === "string") {
    const step = { by: "selector", selector: chosen, ...scope.isPlaywright && { isPlain: true } } as const;
    return { ...scope.target, steps: [...scope.target.steps, step] };
  }
  const { tab, target } = placeOf(remotes, chosen.receiver);
  if (!target.steps.length) {
    throw new TabspecError(`a ${chosen.receiver.kind} is not a selector, a handle or a locator`);
  }
  if (tab !== scope.tab) throw new TabspecError("the element belongs to another tab");
  return target;
}
