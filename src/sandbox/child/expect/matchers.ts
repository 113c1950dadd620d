/** What `expect(subject)` gives: it picks the matcher, and applies `not`, `resolves` and the rest around it. */
import { suggest } from "../../../base/suggest.ts";
import { GLOBAL } from "../../../protocol/objects.ts";
import { track } from "../call_tracking.ts";
import type { Host } from "../host.ts";
import { captureSite } from "../stack.ts";
import { isProbe } from "../unknown_member.ts";
import { type Assertion, misuse, report, titleOf } from "./assertion.ts";
import { matchOnPage, pageMatchers } from "./page_matchers.ts";
import { poll, toPass } from "./retrying.ts";
import type { Unfinished } from "./unfinished.ts";
import { matchCustom, matchValue, VALUE_MATCHERS } from "./value_matchers.ts";

const INSTEAD: Record<string, string> = {
  toMatchInlineSnapshot: "Use toEqual()",
  toBeInTheDocument: "Use toBeAttached()",
  toHaveTextContent: "Use toHaveText() or toContainText()",
  toHaveFocus: "Use toBeFocused()",
  to: "Matchers are single words, as in toBe() and toEqual()",
};

export function isBuiltIn(host: Host, name: string): boolean {
  return VALUE_MATCHERS.has(name) || name in pageMatchers(host) || name === "toPass" || name === "toMatchSnapshot";
}

/** What `resolves` or `rejects` is about. */
async function outcomeOf(assertion: Assertion, name: string): Promise<{ value: unknown }> {
  const { subject, promise } = assertion;
  const pending = typeof subject === "function" ? subject() : subject;
  const fail = (what: string, value: unknown) => {
    const shown = value instanceof Error ? `${value.name}: ${value.message}` : Deno.inspect(value);
    return new Error(`${titleOf(assertion, name)}() failed: ${what}\nReceived: ${shown}`);
  };
  if (typeof pending?.then !== "function") throw fail("its subject is not a promise", pending);
  let value: unknown;
  try {
    value = await pending;
  } catch (error) {
    if (promise === "rejects") return { value: error };
    throw fail("the promise was rejected", error);
  }
  if (promise === "resolves") return { value };
  throw fail("the promise was not rejected", value);
}

/** It is written without await, but only the host can read a file. So its failure is kept for the spec's end. */
function matchSnapshot(assertion: Assertion, args: unknown[], site: Error): Promise<unknown> {
  const { host, subject, isNot, state } = assertion;
  const comparison = host.call(GLOBAL, `expect.${isNot ? "not." : ""}toMatchSnapshot`, [subject, ...args])
    .catch((error) => report({ ...assertion, soft: true }, site, error));
  state.comparisons.push(comparison);
  return comparison;
}

function apply(assertion: Assertion, name: string, args: unknown[]): unknown {
  const { subject, promise, custom } = assertion;
  const site = captureSite();
  const isCustom = Object.hasOwn(custom, name);
  const isRetrying = !isCustom && !VALUE_MATCHERS.has(name);
  const match = (value: unknown) => (isCustom ? matchCustom : matchValue)(assertion, name, value, args);
  const recover = (error: unknown) => report(assertion, site, error);
  const tracked = (work: Promise<unknown>) =>
    track({ name: titleOf(assertion, name), site, effect: "asserts" }, work.catch(recover));

  if (assertion.poll) {
    // Each value is awaited anyway, which is all that `resolves` asks for.
    if (promise !== "rejects" && !isRetrying) return poll(assertion, name, match, site);
    throw misuse(
      `expect.poll(…).${isRetrying ? name : promise}`,
      "it takes only matchers of values",
      "Use expect(…) without poll",
    );
  }
  if (promise) {
    return tracked(
      outcomeOf(assertion, name).then(async ({ value }) => {
        if (!isRetrying) return await match(value);
        await apply({ ...assertion, subject: value, promise: undefined, soft: false, message: undefined }, name, args);
      }),
    );
  }
  if (name === "toMatchSnapshot" && !isCustom) return matchSnapshot(assertion, args, site);
  if (isRetrying) return name === "toPass" ? toPass(assertion, args, site) : matchOnPage(assertion, name, args, site);
  try {
    const pending = match(subject);
    return pending && tracked(pending);
  } catch (error) {
    recover(error);
  }
}

/** @param begun Stays among the unfinished until a matcher is named. That one then does until it is called. */
export function matchersFor(assertion: Assertion, begun: Unfinished): object {
  const { unfinished } = assertion.state;
  return new Proxy({}, {
    get(target, name) {
      if (typeof name === "symbol" || name in target || isProbe(name)) return Reflect.get(target, name);
      if (name === "not") return matchersFor({ ...assertion, isNot: !assertion.isNot }, begun);
      if (name === "resolves" || name === "rejects") return matchersFor({ ...assertion, promise: name }, begun);
      unfinished.delete(begun);
      if (Object.hasOwn(assertion.custom, name) || isBuiltIn(assertion.host, name)) {
        const named = { site: captureSite(), matcher: name };
        unfinished.add(named);
        return (...args: unknown[]) => (unfinished.delete(named), apply(assertion, name, args));
      }
      const meant = suggest(name, [
        ...VALUE_MATCHERS,
        ...Object.keys({ ...pageMatchers(assertion.host), ...assertion.custom }),
      ]);
      const next = INSTEAD[name] ?? (meant ? `Did you mean ${meant}?` : "Add it with expect.extend({ … })");
      throw misuse(`expect(…).${name}`, "tabspec has no such matcher", next);
    },
  });
}
