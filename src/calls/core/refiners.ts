/** The members that make one locator from another. They are no calls: a locator sends its chain with each call. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import type { QueryStep } from "../../page/protocol.ts";
import { isFrameStep, type TargetStep } from "../../tab/target.ts";
import type { Arguments, Parameters } from "./arguments.ts";
import { flag, pattern, selector } from "./parameters.ts";
import { ScriptObject } from "./receivers.ts";
import { requireSameFrame } from "./steps.ts";

/** What a refiner cannot know by itself. */
export interface Reading {
  /** The whole way of a selector, or of a locator among the arguments. */
  wayOf(chosen: string | ScriptObject): TargetStep[];
  /** The part of a locator among the arguments that is inside the frame which the chain has reached. */
  stepsOf(chosen: ScriptObject): QueryStep[];
  /** What is left to pick from by position. */
  candidates(steps: TargetStep[]): TargetStep[];
  testIdAttribute: string | undefined;
}

export interface Refiner {
  parameters: Parameters;
  /** A locator that has it in its chain must match only one element. */
  isStrict?: true;
  refine(steps: TargetStep[], args: never, reading: Reading): TargetStep[];
}

function adding<P extends Parameters>(
  parameters: P,
  added: (args: Arguments<P>, reading: Reading) => TargetStep[],
): Refiner {
  return { parameters, refine: (steps, args, reading) => [...steps, ...added(args, reading)] };
}

function getting<P extends Parameters>(
  parameters: P,
  step: (args: Arguments<P>, reading: Reading) => TargetStep,
): Refiner {
  return { ...adding(parameters, (args, reading) => [step(args, reading)]), isStrict: true };
}

/** `frameLocator("iframe").first()` picks among the frames. */
function picking<P extends Parameters>(parameters: P, indexOf: (args: Arguments<P>) => number): Refiner {
  return {
    parameters,
    refine(steps, args, { candidates }) {
      if (steps.at(-1)?.by === "anyFrame") throw new TabspecError("frameLocator() without a selector has no order");
      const end = steps.at(-1)?.by === "enterFrame" ? -1 : steps.length;
      return [...candidates(steps.slice(0, end)), { by: "nth", index: indexOf(args) }, ...steps.slice(end)];
    },
  };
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
  description: pattern.optional(),
  level: z.number().optional(),
  exact: flag,
  checked: flag,
  disabled: flag,
  expanded: flag,
  includeHidden: flag,
  pressed: flag,
  selected: flag,
}).prefault({});

function filterStep({ has, hasNot, ...rest }: z.output<typeof filterOptions>, { stepsOf }: Reading): QueryStep {
  return { by: "filter", options: { ...rest, has: has && stepsOf(has), hasNot: hasNot && stepsOf(hasNot) } };
}

/** An `or` inside it must not reach outside the elements found so far. */
function asOneStep(steps: QueryStep[]): QueryStep[] {
  return steps.some(({ by }) => by === "and" || by === "or") ? [{ by: "chain", other: steps }] : steps;
}

function byText(by: "text" | "label" | "placeholder" | "altText" | "title"): Refiner {
  const options = z.strictObject({ exact: flag }).prefault({});
  return getting({ text: pattern, options }, ({ text, options }) => ({ by, text, exact: options.exact }));
}

export const REFINERS: Record<"any" | "locator", Record<string, Refiner>> = {
  any: {
    locator: adding({ selector, options: filterOptions }, ({ selector, options }, reading) => [
      ...typeof selector === "string" ? reading.wayOf(selector) : asOneStep(reading.stepsOf(selector)),
      filterStep(options, reading),
    ]),
    frameLocator: {
      parameters: { selector: z.string().optional() },
      refine(steps, { selector }: { selector?: string }, { wayOf }) {
        if (selector !== undefined) return [...steps, ...wayOf(selector), { by: "enterFrame" }];
        if (!steps.length) return [{ by: "anyFrame" }];
        throw new TabspecError("frameLocator() needs a selector, except on a page or a frame");
      },
    },
    getByRole: getting(
      { role: z.string(), options: roleOptions },
      ({ role, options }) => ({ by: "role", role, options }),
    ),
    getByText: byText("text"),
    getByLabel: byText("label"),
    getByPlaceholder: byText("placeholder"),
    getByAltText: byText("altText"),
    getByTitle: byText("title"),
    getByRef: getting(
      { ref: z.string() },
      ({ ref }) => ({ by: "selector", selector: `aria-ref=${ref}`, isPlain: true }),
    ),
    getByTestId: getting(
      { text: pattern },
      ({ text }, reading) => ({ by: "testId", text, attribute: reading.testIdAttribute }),
    ),
  },
  locator: {
    contentFrame: adding({}, () => [{ by: "enterFrame" }]),
    owner: {
      parameters: {},
      refine(steps) {
        if (steps.at(-1)?.by === "enterFrame") return steps.slice(0, -1);
        throw new TabspecError("only a frame locator has an owner");
      },
    },
    describe: adding({ description: z.string() }, () => []),
    first: picking({}, () => 0),
    last: picking({}, () => -1),
    nth: picking({ index: z.number().int() }, ({ index }) => index),
    filter: adding({ options: filterOptions }, ({ options }, reading) => [filterStep(options, reading)]),
    visible: adding({}, (_, reading) => [filterStep({ visible: true }, reading)]),
    within: {
      parameters: { parent: locator },
      refine(steps, { parent }: { parent: ScriptObject }, { wayOf }) {
        const [outer, inner] = [wayOf(parent), steps.slice(steps.findLastIndex(isFrameStep) + 1) as QueryStep[]];
        requireSameFrame(steps, outer);
        return [...outer, { by: "chain", other: inner }];
      },
    },
    and: adding({ other: locator }, ({ other }, { stepsOf }) => [{ by: "and", other: stepsOf(other) }]),
    or: adding({ other: locator }, ({ other }, { stepsOf }) => [{ by: "or", other: stepsOf(other) }]),
  },
};
