/** The calls behind `expect`. Each is a member of its subject, named as in `expect.not.toBeVisible`. */
import type { Kind } from "../../protocol/objects.ts";
import type { Calls } from "../core/call.ts";
import type { OnTab } from "../core/scope.ts";
import { toMatchAriaSnapshot } from "./aria_matcher.ts";
import { ELEMENT_MATCHERS } from "./element_matchers.ts";
import type { Matcher } from "./matcher.ts";
import { PAGE_MATCHERS } from "./page_matchers.ts";
import { RETRYING_CALLS } from "./retrying.ts";
import { toHaveScreenshot } from "./screenshot_matcher.ts";
import { SNAPSHOT_CALLS } from "./snapshot_matcher.ts";

function callsOf(matchers: Record<string, Matcher>): Calls<OnTab> {
  return Object.fromEntries(
    Object.entries(matchers).flatMap(([name, make]) => [
      [`expect.${name}`, make(name, false)],
      [`expect.not.${name}`, make(name, true)],
    ]),
  );
}

const OF_ELEMENTS = { ...ELEMENT_MATCHERS, toHaveScreenshot, toMatchAriaSnapshot };
const OF_TABS = { ...PAGE_MATCHERS, toHaveScreenshot, toMatchAriaSnapshot };

export const EXPECT_CALLS = {
  element: callsOf(OF_ELEMENTS),
  tab: callsOf(OF_TABS),
  frame: callsOf(PAGE_MATCHERS),
  global: { ...RETRYING_CALLS, ...SNAPSHOT_CALLS },
};

const BY_SUBJECT = { locator: OF_ELEMENTS, handle: OF_ELEMENTS, tab: OF_TABS, page: OF_TABS, frame: PAGE_MATCHERS };

/** The kinds of subject that each matcher takes. */
export const MATCHER_SUBJECTS: Record<string, Kind[]> = {};
for (const [kind, matchers] of Object.entries(BY_SUBJECT)) {
  for (const name of Object.keys(matchers)) (MATCHER_SUBJECTS[name] ??= []).push(kind as Kind);
}
