/** Finds uses of `expect` that never came to call a matcher, and so checked nothing. */
import { bundleCode, failAt } from "../stack.ts";

/** How far a use of `expect` has come. */
export interface Unfinished {
  site: Error;
  /** The matcher that was named, if one was. */
  matcher?: string;
}

/** If the code calls the matcher wherever it names it, then one of its arguments threw, which is no mistake. */
function isMistake({ matcher }: Unfinished): boolean {
  return !matcher || new RegExp(`\\b${matcher.replace(/\W/g, ".")}\\b(?!\\s*\\()`).test(bundleCode());
}

export function findUnfinished(uses: Iterable<Unfinished>): Error | undefined {
  const [first] = [...uses].filter(isMistake);
  if (!first) return undefined;
  const message = first.matcher
    ? `expect(…).${first.matcher} was never called, so it checked nothing\nNext: Write ${first.matcher}(…)`
    : "expect(…) has no matcher, so it checked nothing\nNext: Add one, as in expect(value).toBe(true)";
  return failAt(first.site, "UnfinishedError", message);
}
