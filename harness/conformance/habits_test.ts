import assert from "node:assert/strict";
import { describeLimit } from "../../src/tab/capabilities.ts";
import { assertLike, assertPassed } from "../support/expect.ts";
import { echo, json, slow, text } from "../support/routes.ts";
import { OH_MY_PI, PLAYWRIGHT, PUPPETEER, type Row } from "./habit_rows.ts";
import { lacks } from "./gaps.ts";
import { conformance, fixture } from "./suite.ts";

const page = fixture("habits.html");
const challenge = text("no", { status: 401, headers: { "www-authenticate": "Basic" } });
const routes = {
  api: echo,
  inner: "<p>Inside</p>",
  slow: slow(text("late"), 100),
  headers: (request) => json(Object.fromEntries(request.headers))(),
  private: (request) => request.headers.get("authorization") === `Basic ${btoa("u:p")}` ? text("yes")() : challenge(),
};

function tryingAll(style: string, rows: Row[]) {
  const source = `async () => {
    const results = [];
    for (const row of [${rows.map(([code]) => `async () => { ${code} }`).join(",\n")}]) {
      await tab.goto(here);
      results.push(await row().catch((error) => "It failed: " + error.message));
    }
    return results;
  }`;
  return {
    name: `calls in ${style}'s style have their effect, or are refused by name`,
    ...{ page, routes, files: { "a.txt": "A", "b.txt": "B" }, spec: { toString: () => source } },
    check(spec, { target }) {
      assertPassed(spec);
      const faults = rows.flatMap(([code, result, needs], i) => {
        const isRefused = needs && lacks(target.name, needs);
        try {
          assertLike(spec.value[i], isRefused ? new RegExp(RegExp.escape(describeLimit(needs))) : result);
          return [];
        } catch (error) {
          return `${code}\n  ${error.message}`;
        }
      });
      assert(!faults.length, faults.join("\n"));
    },
  };
}

/** Its first suggestion for each miss is used, and must lead to the element that was meant. */
const usingNearest = async ({ tab, soon, failure }) => {
  const misses = ['role/button[name="Attack"]', "label/Emial again", "testid/savr", "alt/Our lgoo", "#agre"];
  const messages = await Promise.all(misses.map((miss) => failure(tab.text(miss, soon))));
  return Promise.all(messages.map((message) => tab.attr(JSON.parse(/^\s+\S.*: (".*")$/m.exec(message)[1]), "id")));
};

conformance("habits", [
  tryingAll("Playwright", PLAYWRIGHT),
  tryingAll("puppeteer", PUPPETEER),
  tryingAll("oh-my-pi", OH_MY_PI),
  {
    name: "a selector that matches nothing offers selectors that work",
    page,
    spec: usingNearest,
    value: ["pick", "again", "save", "logo", "agree"],
  },
  {
    name: "the selectors that a test's page offers are Playwright's",
    page: "<button onclick='log.push(1)'>Log in</button><button>Other</button>",
    test: "t",
    spec: `import { expect, test } from "tabspec";
      test("t", async ({ page }) => {
        await page.goto("{{here}}");
        const { message } = await page.click("text=Login", { timeout: 1000 }).catch((error) => error);
        await page.click(JSON.parse(/"Log in": (".*")$/m.exec(message)[1]), { timeout: 3000 });
        expect(await page.evaluate("log")).toEqual([1]);
      });`,
    check: (spec) => assertPassed(spec),
  },
  {
    name: "an unknown member names the nearest, or what to use instead",
    spec: ({ tab, failure }) =>
      Promise.all(
        ["clik", "clickButton", "takeScreenshot", "getInnerText", "handleDialog"].map((name) =>
          failure(() => tab[name])
        ),
      ),
    value: [/mean tab\.click\?/, /mean tab\.click\?/, /tab\.screenshot\?/, /tab\.innerText\?/, /Use setDialogPolicy/],
  },
]);
