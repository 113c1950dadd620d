/** The retrying matchers of locators and handles. */
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import type { Probe, Probed } from "../../page/probes.ts";
import { readProperty } from "../../page/property.ts";
import type { TextPattern } from "../../page/protocol.ts";
import { Retry } from "../../tab/elements.ts";
import { ElementArgument, evaluate } from "../../tab/evaluation.ts";
import type { OnTab } from "../core/scope.ts";
import { flag, onlyTime, options, pattern } from "../core/parameters.ts";
import { type Check, type Look, type Matcher, matcher, NO_ELEMENT, read, show } from "./matcher.ts";
import { foldSpace, hasInOrder, matchesText, type TextRules } from "./text_match.ts";

type TextProbe = { [Name in Probe]: Probed<Name> extends string ? Name : never }[Probe];

const patterns = z.union([pattern, z.array(pattern)], "expected a string, a RegExp or a list of them");
const caseOptions = options({ ignoreCase: flag });

async function lookAt<Name extends Probe>(
  scope: OnTab,
  [probe, ...args]: [Name, ...(string | undefined)[]],
  holds: (value: Probed<Name>) => boolean,
  describe: (value: Probed<Name>) => string = show,
): Promise<Look> {
  const { values: [value] } = await read(scope, "one", probe, ...args);
  return value === undefined ? NO_ELEMENT : { holds: holds(value), received: describe(value), actual: value };
}

/** @param ifAbsent The state of an element that is not there, where that has one. */
function inState(scope: OnTab, probe: TextProbe, states: string[], ifAbsent?: string, arg?: string): Check {
  return {
    expected: states[0]!,
    async look() {
      const look = await lookAt(scope, [probe, arg], (state) => states.includes(state), String);
      return look === NO_ELEMENT && ifAbsent ? { ...look, holds: states.includes(ifAbsent) } : look;
    },
  };
}

function simpleState(probe: TextProbe, state: string, ifAbsent?: string): Matcher {
  return matcher({ options: onlyTime }, (scope) => inState(scope, probe, [state], ifAbsent));
}

/** One that an option of the probe's name turns round, as in `toBeVisible({ visible: false })`. */
function reversibleState(probe: TextProbe, opposites: string[], ifAbsent?: string): Matcher {
  return matcher(
    { options: options({ [probe]: flag } as Record<TextProbe, typeof flag>) },
    (scope, { options }) => inState(scope, probe, options[probe] === false ? opposites : [probe], ifAbsent),
  );
}

/** With a list, there is one element for each entry, or with `mayHaveMore` at least that. */
function hasTexts<Wanted extends TextPattern>(
  scope: OnTab,
  probe: TextProbe,
  wanted: Wanted | Wanted[],
  fits: (text: string, wanted: Wanted) => boolean,
  mayHaveMore = false,
): Check {
  return {
    expected: show(wanted),
    async look() {
      if (!Array.isArray(wanted)) return await lookAt(scope, [probe], (text) => fits(text, wanted));
      const { values } = await read(scope, "all", probe);
      const holds = (mayHaveMore || values.length === wanted.length) && hasInOrder(values, wanted, fits);
      return { holds, received: show(values), actual: values };
    },
  };
}

function textContent(isSubstring: boolean): Matcher {
  return matcher(
    { expected: patterns, options: options({ ignoreCase: flag, useInnerText: flag }) },
    (scope, { expected, options: { ignoreCase, useInnerText } }) => {
      const fits = (text: string, wanted: TextPattern) =>
        matchesText(text, wanted, { ignoreCase, isSubstring, foldsSpace: true });
      return hasTexts(scope, useInnerText ? "innerText" : "text", expected, fits, isSubstring);
    },
  );
}

function hasText(scope: OnTab, probe: TextProbe, expected: TextPattern, rules?: TextRules): Check {
  return hasTexts(scope, probe, expected, (text, wanted) => matchesText(text, wanted, rules));
}

function exactText(probe: TextProbe, schema: z.ZodType<TextPattern> = pattern): Matcher {
  return matcher({ expected: schema, options: onlyTime }, (scope, { expected }) => hasText(scope, probe, expected));
}

function accessibleText(probe: TextProbe): Matcher {
  return matcher(
    { expected: pattern, options: caseOptions },
    (scope, { expected, options: { ignoreCase } }) => hasText(scope, probe, expected, { ignoreCase, foldsSpace: true }),
  );
}

const attributeMatcher = matcher(
  { name: z.string(), value: pattern.optional(), options: caseOptions },
  (scope, { name, value, options: { ignoreCase } }) => ({
    expected: value === undefined ? `an attribute ${name}` : `${name}=${show(value)}`,
    look: () =>
      lookAt(
        scope,
        ["attribute", name],
        (found) => found !== null && (value === undefined || matchesText(found, value, { ignoreCase })),
        (found) => found === null ? `no attribute ${name}` : `${name}=${show(found)}`,
      ),
  }),
);

async function lookAtProperty(scope: OnTab, name: string, expected: unknown): Promise<Look> {
  const { frameId, values: [key] } = await read(scope, "one", "key");
  if (key === undefined) return NO_ELEMENT;
  const args = [new ElementArgument({ frameId, key }), name.split(".")];
  try {
    const found = await evaluate(scope.tab, scope.progress, { frameId, code: String(readProperty), args });
    if (!found) return { holds: false, received: `nothing on the way to ${name}` };
    const { value } = found as { value: unknown };
    return { holds: value === expected || isDeepStrictEqual(value, expected), received: show(value), actual: value };
  } catch (error) {
    // The page has rendered it anew since we found it.
    throw error instanceof TabspecError && error.message.includes(" is stale: ") ? new Retry() : error;
  }
}

export const ELEMENT_MATCHERS: Record<string, Matcher> = {
  toBeAttached: reversibleState("attached", ["detached"], "detached"),
  toBeVisible: reversibleState("visible", ["hidden"], "hidden"),
  toBeHidden: simpleState("visible", "hidden", "hidden"),
  toBeEnabled: reversibleState("enabled", ["disabled"]),
  toBeDisabled: simpleState("enabled", "disabled"),
  toBeEditable: reversibleState("editable", ["read-only", "disabled"]),
  toBeEmpty: simpleState("empty", "empty"),
  toBeFocused: simpleState("focused", "focused"),
  toBeChecked: matcher({ options: options({ checked: flag, indeterminate: flag }) }, (scope, { options }) => {
    if (!options.indeterminate) return inState(scope, "checked", [options.checked ?? true ? "checked" : "unchecked"]);
    if (options.checked === undefined) return inState(scope, "checked", ["indeterminate"], undefined, "mixed");
    throw new TabspecError("it takes either checked or indeterminate, not both");
  }),
  toBeInViewport: matcher(
    { options: options({ ratio: z.number().min(0).max(1).default(0) }) },
    (scope, { options: { ratio } }) => ({
      expected: ratio ? `at least ${ratio} of it in the viewport` : "in the viewport",
      async look() {
        const isEnough = (share: number) => share > 0 && share > ratio - 1e-9;
        const look = await lookAt(scope, ["shareInView"], isEnough, (share) => `${+share.toFixed(3)} of it`);
        return { ...look, holds: !!look.holds };
      },
    }),
  ),

  toHaveText: textContent(false),
  toContainText: textContent(true),
  toHaveValue: (name, isNot) => ({ ...exactText("value")(name, isNot), about: "fieldValue" }),
  toHaveId: exactText("id"),
  toHaveRole: exactText("role", z.string()),
  toHaveAccessibleName: accessibleText("name"),
  toHaveAccessibleDescription: accessibleText("description"),
  toHaveAccessibleErrorMessage: accessibleText("errorMessage"),
  toHaveValues: matcher({ expected: z.array(pattern), options: onlyTime }, (scope, { expected }) => ({
    expected: show(expected),
    look: () =>
      lookAt(
        scope,
        ["values"],
        (values) => values.length === expected.length && hasInOrder(values, expected, matchesText),
      ),
  })),
  toHaveCount: matcher({ count: z.number().int().nonnegative(), options: onlyTime }, (scope, { count }) => ({
    expected: `${count}`,
    async look() {
      const { length } = (await read(scope, "all", "attached")).values;
      return { holds: length === count, received: `${length}`, actual: length };
    },
  })),
  toHaveClass: matcher(
    { expected: patterns, options: onlyTime },
    (scope, { expected }) => hasTexts(scope, "classes", expected, matchesText),
  ),
  toContainClass: matcher(
    { expected: z.union([z.string(), z.array(z.string())], "expected a string or a list of them"), options: onlyTime },
    (scope, { expected }) => {
      const namesIn = (text: string) => foldSpace(text).split(" ").filter(Boolean);
      const fits = (text: string, wanted: string) => namesIn(wanted).every((name) => namesIn(text).includes(name));
      return hasTexts(scope, "classes", expected, fits);
    },
  ),
  toHaveAttribute: (name, isNot) => ({
    ...attributeMatcher(name, isNot),
    rearrange: ([attribute, ...rest]) =>
      rest.length === 1 && rest[0]?.constructor === Object ? [attribute, undefined, ...rest] : [attribute, ...rest],
  }),
  toHaveCSS: matcher(
    { name: z.string(), value: pattern, options: options({ pseudo: z.enum(["before", "after"]).optional() }) },
    (scope, { name, value, options }) => ({
      expected: show(value),
      look: () => lookAt(scope, ["css", name, options.pseudo], (found) => matchesText(found, value)),
    }),
  ),
  toHaveJSProperty: matcher(
    { name: z.string(), value: z.unknown(), options: onlyTime },
    (scope, { name, value }) => ({ expected: show(value), look: () => lookAtProperty(scope, name, value) }),
  ),
};
