/** `expect`: picks the matcher, and applies `not`, `soft`, `resolves` and the rest around it. */
import { suggest } from "../../../base/suggest.ts";
import type { Host } from "../host.ts";
import { captureSite } from "../stack.ts";
import { type Assertion, misuse } from "./assertion.ts";
import { matchOnPage, PAGE_MATCHERS } from "./page_matchers.ts";
import { toPass } from "./retrying.ts";
import { expectState } from "./state.ts";

function matchersFor(assertion: Assertion): object {
  return new Proxy({}, {
    get(_, name) {
      if (typeof name === "symbol" || name === "then") return undefined;
      if (name === "not") return matchersFor({ ...assertion, isNot: !assertion.isNot });
      if (name === "toPass") return (...args: unknown[]) => toPass(assertion, args, captureSite());
      if (name in PAGE_MATCHERS) return (...args: unknown[]) => matchOnPage(assertion, name, args, captureSite());
      const meant = suggest(name, Object.keys(PAGE_MATCHERS));
      throw misuse(`expect(…).${name}`, "there is no such matcher", meant ? `Did you mean ${meant}?` : "Use assert");
    },
  });
}

export function makeExpect(host: Host): unknown {
  const begin = (soft: boolean) => (subject: unknown, message?: string) =>
    matchersFor({ host, state: expectState(), subject, message, soft, custom: {} });
  return Object.assign(begin(false), { soft: begin(true) });
}
