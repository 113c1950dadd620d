/** The calls behind `expect`. Each is a member of its subject, named as in `expect.not.toBeVisible`. */
import { assetText } from "../../base/assets.ts";
import type { Supplies } from "../../sandbox/expect_wire.ts";
import type { Call } from "../definition.ts";
import { toMatchAriaSnapshot } from "./aria_matcher.ts";
import { ELEMENT_MATCHERS } from "./element_matchers.ts";
import type { Matcher } from "./matcher.ts";
import { PAGE_MATCHERS } from "./page_matchers.ts";
import { RETRYING_CALLS } from "./retrying.ts";
import { toHaveScreenshot } from "./screenshot_matcher.ts";

function callsOf(matchers: Record<string, Matcher>): Record<string, Call> {
  return Object.fromEntries(
    Object.entries(matchers).flatMap(([name, make]) => [
      [`expect.${name}`, make(name, false)],
      [`expect.not.${name}`, make(name, true)],
    ]),
  );
}

export const EXPECT_CALLS = {
  element: callsOf({ ...ELEMENT_MATCHERS, toHaveScreenshot, toMatchAriaSnapshot }),
  tab: callsOf({ ...PAGE_MATCHERS, toHaveScreenshot, toMatchAriaSnapshot }),
  frame: callsOf(PAGE_MATCHERS),
  global: RETRYING_CALLS,
};

export function expectSupplies(timeout: number): Supplies {
  return { source: assetText("sandbox_matchers.js"), timeout };
}
