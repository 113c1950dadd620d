/** `expect` itself, and the members that make another. */
import type { Host } from "../host.ts";
import { captureSite } from "../stack.ts";
import { closedObject } from "../unknown_member.ts";
import { type CustomMatcher, misuse, type Settings } from "./assertion.ts";
import { isBuiltIn, matchersFor } from "./matchers.ts";
import { expectState } from "./state.ts";
import { asymmetricMatchers } from "./value_matchers.ts";

type MessageOrOptions = string | { message?: string } | undefined;

const CONFIGURABLE: Record<string, string> = { message: "string", timeout: "number", soft: "boolean" };

const customOf = new WeakMap<object, Settings["custom"]>();

function checkConfiguration(given: object): object {
  for (const [key, value] of Object.entries(given)) {
    const isRight = Object.hasOwn(CONFIGURABLE, key) &&
      (value === undefined || (CONFIGURABLE[key] === typeof value && (key !== "timeout" || value >= 0)));
    if (isRight) continue;
    throw misuse(
      "expect.configure",
      `it does not take ${key}: ${Deno.inspect(value)}`,
      "Pass any of { message: string, timeout: milliseconds, soft: boolean }",
    );
  }
  return given;
}

export function makeExpect(host: Host, settings: Settings = { custom: {} }): unknown {
  const begin = (subject: unknown, given: MessageOrOptions, isPoll = false) => {
    const { message = settings.message, ...options } = typeof given === "string" ? { message: given } : given ?? {};
    const [state, begun] = [expectState(), { site: captureSite() }];
    state.unfinished.add(begun);
    return matchersFor({ ...settings, host, state, subject, message, poll: isPoll ? options : undefined }, begun);
  };
  const expect = (subject: unknown, message?: MessageOrOptions) => begin(subject, message);
  const offerAsymmetric = () =>
    Object.assign(expect, asymmetricMatchers(settings.custom, false), {
      not: closedObject("expect.not", asymmetricMatchers(settings.custom, true)),
    });

  Object.assign(offerAsymmetric(), {
    poll: (produce: unknown, options?: MessageOrOptions) => begin(produce, options, true),
    // Jest keeps counts of assertions there. Playwright has only the member.
    getState: () => ({}),
    configure: (given: object) => makeExpect(host, { ...settings, ...checkConfiguration(given) }),
    extend(matchers: Record<string, CustomMatcher>) {
      for (const [name, matcher] of Object.entries(matchers)) {
        if (typeof matcher !== "function") {
          throw misuse("expect.extend", `${name} is not a function`, "Pass { toBeEven(received) { … } }");
        }
        // As in Playwright, a new name also works on this expect. A built-in one is replaced only on the result.
        if (!isBuiltIn(host, name)) settings.custom[name] = matcher;
      }
      offerAsymmetric();
      return makeExpect(host, { ...settings, custom: { ...settings.custom, ...matchers } });
    },
    // It stays a function to those who wrap it, although its prototype is replaced.
    call: Function.prototype.call,
    apply: Function.prototype.apply,
    bind: Function.prototype.bind,
  });
  Object.defineProperty(expect, "soft", { get: () => makeExpect(host, { ...settings, soft: true }) });
  customOf.set(expect, settings.custom);
  return closedObject("expect", expect);
}

export function mergeExpects(host: Host, expects: object[]): unknown {
  if (!expects.every((each) => customOf.has(each))) {
    throw misuse("mergeExpects", "it takes expect functions", "Pass what expect.extend gave");
  }
  return makeExpect(host, { custom: Object.assign({}, ...expects.map((each) => customOf.get(each))) });
}
