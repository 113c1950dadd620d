/** The retrying matchers of tabs, pages and frames. */
import { ScriptFunction } from "../../tab/page_function.ts";
import { flag, matcher as patternOrPredicate, options, pattern } from "../core/parameters.ts";
import { type Matcher, matcher, show } from "./matcher.ts";
import { matchesText } from "./text_match.ts";

const caseOptions = options({ ignoreCase: flag });

export const PAGE_MATCHERS: Record<string, Matcher> = {
  toHaveTitle: matcher(
    { expected: pattern, options: caseOptions },
    ({ tab, progress, frameId }, { expected, options: { ignoreCase } }) => ({
      expected: show(expected),
      async look() {
        const title = await tab.elements.once(progress, frameId, "title");
        return {
          holds: matchesText(title, expected, { ignoreCase, foldsSpace: true }),
          received: show(title),
          actual: title,
        };
      },
    }),
  ),
  toHaveURL: matcher(
    { expected: patternOrPredicate, options: caseOptions },
    ({ tab, progress, frameId, context: { baseUrl } }, { expected, options: { ignoreCase } }) => {
      const wanted = typeof expected === "string" ? URL.parse(expected, baseUrl)?.href ?? expected : expected;
      return {
        expected: wanted instanceof ScriptFunction ? `a URL that satisfies ${wanted.source}` : show(wanted),
        async look() {
          const url = await tab.elements.once(progress, frameId, "url");
          const holds = wanted instanceof ScriptFunction
            ? !!await progress.race(wanted.invoke(ignoreCase ? url.toLowerCase() : url))
            : matchesText(url, wanted, { ignoreCase });
          return { holds, received: show(url), actual: url };
        },
      };
    },
  ),
};
