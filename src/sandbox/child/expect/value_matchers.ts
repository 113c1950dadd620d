/** The matchers that judge a value at once: Jest's, and a script's own. */
import { type Assertion, type CustomMatcher, type MatcherResult, misuse, titleOf } from "./assertion.ts";
import { defaultTimeout, library, matcherTools } from "./library.ts";
import { SHORTCUTS } from "./shortcuts.ts";

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** Those that Playwright has. Jest's others are for its mock functions. */
export const VALUE_MATCHERS: ReadonlySet<string> = new Set([
  ...Object.keys(SHORTCUTS),
  ..."toBeCloseTo toBeInstanceOf toBeNaN toContainEqual toHaveProperty toMatchObject toThrow toThrowError".split(" "),
]);

const INVERTIBLE = ["arrayContaining", "arrayOf", "closeTo", "objectContaining", "stringContaining", "stringMatching"];

export function matchValue({ isNot, promise }: Assertion, name: string, value: unknown, args: unknown[]): void {
  if (SHORTCUTS[name]?.(value, args[0]) === !isNot) return;
  const isThrow = name.startsWith("toThrow");
  const rethrow = () => {
    throw value;
  };
  const matchers = library()(isThrow && promise && (promise === "rejects" || value instanceof Error) ? rethrow : value);
  ((isNot ? matchers.not : matchers) as unknown as Methods)[isThrow ? "toThrow" : name]!(...args);
}

function contextFor({ isNot = false, promise, timeout }: Partial<Assertion>): object {
  return {
    isNot,
    promise: promise ?? "",
    timeout: timeout ?? defaultTimeout(),
    equals: (...args: Parameters<ReturnType<typeof matcherTools>["equals"]>) => matcherTools().equals(...args),
    get utils() {
      return matcherTools().utils;
    },
  };
}

/** Gives a promise if the matcher does. */
export function matchCustom(assertion: Assertion, name: string, value: unknown, args: unknown[]): Promise<void> | void {
  const title = titleOf(assertion, name);
  const judge = (result: MatcherResult) => {
    if (typeof result?.pass !== "boolean") {
      throw misuse(title, "the matcher gave no verdict", "Return { pass: boolean, message: () => string } from it");
    }
    if (result.pass === !assertion.isNot) return;
    const message = (typeof result.message === "function" ? result.message() : result.message) || `${title}() failed`;
    throw Object.assign(new Error(message), { matcherResult: { ...result, message } });
  };
  const result = assertion.custom[name]!.call(contextFor(assertion), value, ...args);
  return result instanceof Promise ? result.then(judge) : judge(result);
}

function asymmetricOf(name: string, matcher: CustomMatcher, isNot: boolean) {
  return (...args: unknown[]) => ({
    $$typeof: Symbol.for("jest.asymmetricMatcher"),
    asymmetricMatch(value: unknown) {
      const result = matcher.call(contextFor({ isNot }), value, ...args);
      if (!(result instanceof Promise)) return result.pass === !isNot;
      throw misuse(`expect.${name}`, "an async matcher cannot be part of a value", `Write await expect(…).${name}()`);
    },
    toString: () => `${isNot ? "not." : ""}${name}`,
    toAsymmetricMatcher: () => `${isNot ? "not." : ""}${name}<${args.map(String).join(", ")}>`,
  });
}

/** `expect.any` and its kind, or those of `expect.not`. */
export function asymmetricMatchers(custom: Record<string, CustomMatcher>, isNot: boolean): Methods {
  const fromLibrary = (name: string) => (...args: unknown[]) =>
    ((isNot ? library().not : library()) as unknown as Methods)[name]!(...args);
  return Object.fromEntries([
    ...[...INVERTIBLE, ...isNot ? [] : ["any", "anything"]].map((name) => [name, fromLibrary(name)]),
    ...Object.entries(custom).map(([name, matcher]) => [name, asymmetricOf(name, matcher, isNot)]),
  ]);
}
