/** Specs that open the reports from disk. They share a tab where they can, since each new one costs time. */
import assert from "node:assert/strict";
import { all, not } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { HOSTILE } from "./recorded.ts";

export const HELPERS = `
  const shown = (id) => tab.waitForFunction((id) => document.querySelector("h2")?.textContent.includes(id), {}, id);
  const open = async (report, id) => {
    await tab.goto(params.root + "/" + report + "/index.html" + (id ? "#spec=" + encodeURIComponent(id) : ""));
    if (id) await shown(id);
  };
  const texts = (selector) => page.$$eval(selector, (all) => all.map((one) => one.textContent));
  const section = (name) => tab.text('section[aria-label="' + name + '"]');
  const unfold = async () => {
    await page.$$eval("details", (all) => all.forEach((one) => one.open = true));
    await tab.waitForFunction(() => !document.querySelector("details[open]:not(:has(> .inside))"));
  };
  const focused = () => tab.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
`;

const holding = (text) => (actual) => assert(actual.includes(text), `${actual} lacks ${text}`);

/** No page error, and no console line, which is where a breach of the policy shows. */
export const isQuiet = (spec) => assert.deepEqual([spec.pageErrors, spec.console], [[], []]);

const CASES = {
  "a spec shows each event under its step, and all else that was recorded": {
    spec: `
      await open("rich", "specs/buys.spec.ts");
      await unfold();
      await tab.scrollIntoView(".step img");
      await tab.waitForFunction(() => document.querySelector(".step img").naturalWidth === 1280);
      const seen = { steps: await texts(".step"), overview: await tab.text(".overview") };
      for (const name of ["Outside any step", "Output", "Notes", "Source", "Reads", "Digests"]) {
        seen[name] = await section(name);
      }
      await open("rich", "long");
      const long = [await tab.text(".step.failed"), await tab.count(".step")];
      await tab.click("text/Show 200 more of 600");
      return { ...seen, steps: seen.steps.slice(0, 2), download: seen.steps.join(), long: [...long, await tab.count(".step")] };`,
    value: {
      steps: [
        all(/tab\.goto\("\/"\)/, /200 \/logo\.svg/, holding("<title>Shop</title>"), holding("<svg "), not(/200 \/api/)),
        all(
          /tab\.click/,
          /<b>low stock<\/b>/,
          /<i>broken<\/i>/,
          /Sure\?dismissed/,
          /api\.jsonreplay/,
          /"id": 9007199254740993/,
        ),
      ],
      download: /downloadlist\.json/,
      overview: /Passed\s*cached\s*1 page error/,
      "Outside any step": /between steps/,
      Output: all(/total: NaN, __proto__: 1/, holding(HOSTILE)),
      Notes: /Output was cut/,
      Source: /await read\.json\("data\/user\.json"\)/,
      Reads: /data\/user\.json[^]*committed/,
      Digests: /inputs\s*sha256:\w{64}\s*steps\s*sha256:\w{64}\s*network\s*sha256:\w{64}/,
      long: [/the late failure/, 400, 600],
    },
    check: isQuiet,
  },

  "failures come first, hostile text stays text, and the policy stops markup and requests": {
    spec: `
      await open("rich");
      await shown("fails");
      await unfold();
      const error = [await tab.text(".headline"), await section("Error"), await tab.text(".source .marked .number")];
      await tab.click("text/Skipped");
      await shown("pwned");
      await unfold();
      return [...error, await tab.text("h2"), await tab.evaluate(async () => [
        globalThis.pwned,
        document.querySelectorAll("body script, [onerror], svg").length,
        await Promise.try(() => document.body.innerHTML = "<p>").catch((error) => error.name),
        await fetch("data:,").then(() => "fetched", () => "refused"),
      ])];`,
    value: [
      HOSTILE,
      all(/> 2 \| throw new Error/, /button "Buy"/),
      "2",
      `${HOSTILE}\\u202e`,
      (actual) => assert.deepEqual(actual, [{ $type: "undefined", value: null }, 2, "TypeError", "refused"]),
    ],
  },

  "search, the filter and the list work by keyboard, and are kept in the address": {
    spec: `
      await open("rich");
      await tab.press("/");
      await page.keyboard.type("MANY 119");
      const found = await texts(".specs .name");
      await tab.press("Enter");
      await tab.press("ArrowDown");
      await shown("many/1190");
      await tab.reload();
      await shown("many/1190");
      const kept = [await tab.value("input[type=search]"), await texts(".filters .chip")];
      await tab.fill("input[type=search]", "no such thing");
      const none = await tab.text(".specs");
      await tab.fill("input[type=search]", "");
      const rows = await tab.count(".specs a");
      await tab.press("Enter");
      await tab.press("End");
      await tab.press("k");
      await shown("specs/buys");
      await tab.press("Enter");
      await tab.press("Tab");
      await tab.press("Tab");
      const step = await focused();
      await tab.press("Escape");
      return { found: [found.length, found[0]], kept, none, rows, step, back: await focused() };`,
    value: {
      found: [11, "many/1119"],
      kept: ["MANY 119", ["All 11", "Failed 0", "Flaky 0", "Passed 11", "Skipped 0", /^Page errors/, "Cached 0"]],
      none: "No spec matches.",
      rows: 100,
      step: /tab\.goto/,
      back: /specs\/buys/,
    },
    check: isQuiet,
  },

  "a flaky spec shows its attempts, tags and groups, and a shard may be empty": {
    spec: `
      await open("rich");
      const first = (await texts(".specs .name")).slice(0, 2);
      await tab.fill("input[type=search]", "@smoke");
      await shown("retried");
      const card = [await tab.text(".overview"), await section("Annotations"), await texts(".group h4")];
      await unfold();
      const attempt = [await tab.text(".attempt .headline"), await tab.count(".attempt .error img")];
      const chips = await texts(".filters .chip");
      await open("empty");
      return { first, card, attempt, chips: chips.slice(0, 4), empty: await tab.text(".banner") };`,
    value: {
      first: ["specs/fails.spec.ts", "retried @smoke"],
      card: [/Flaky\s*@smoke[^]*till\.spec\.ts:7 · attempt 2/, /issue: slow till/, ["Pay", HOSTILE, "Pay"]],
      attempt: [HOSTILE, 1],
      chips: ["All 1", "Failed 0", "Flaky 1", "Passed 0"],
      empty: /No specs\s*shard 2\/3/,
    },
    check: isQuiet,
  },

  "on a phone in the dark, a card replaces the list and the slider moves": {
    spec: `
      await tab.setViewport({ width: 360, height: 640 });
      await open("rich");
      const panes = async () => [await tab.isVisible("nav"), await tab.isVisible("main")];
      const seen = [await panes()];
      await tab.click("aria/Switch between light and dark");
      await tab.click(".specs a");
      await shown("fails");
      seen.push(await panes());
      await tab.scrollIntoView(".stage");
      await tab.waitForFunction(() => [...document.querySelectorAll(".stage img")].every((one) => one.naturalWidth));
      await tab.screenshot({ selector: ".stage", silent: true });
      await tab.press("End", { selector: "aria/Expected against Actual" });
      await tab.screenshot({ selector: ".stage", silent: true });
      await tab.click('aria/Difference[role="button"]');
      const diff = [await tab.attr(".visual img", "alt"), await texts(".step:last-child .tag.bad"), await tab.count(".step img")];
      await unfold();
      const look = await page.$eval("main", (main) =>
        [main.scrollWidth - main.clientWidth, getComputedStyle(document.body).backgroundColor]);
      await tab.click(".back");
      return [...seen, await panes(), diff, look];`,
    value: [[true, false], [false, true], [true, false], ["Difference", ["differs"], 0], [0, "rgb(20, 22, 26)"]],
    async check(spec, run) {
      const images = await Promise.all(spec.screenshots.map((shot) => decodeImage(run.blob(shot))));
      assert.deepEqual(images.map(({ at }) => [at(30, 20), at(280, 20)]), [["lime", "blue"], ["lime", "lime"]]);
      isQuiet(spec);
    },
  },

  "two runs and a parity run show both sides, and damage is named where it is": {
    spec: `
      const sides = async (report) => {
        await open(report, "specs/buys.spec.ts");
        await unfold();
        return [await texts(".parting .cell"), await section("Differences"), await texts(".remark")];
      };
      const seen = { diff: await sides("diff"), parity: await sides("parity") };
      await open("damaged", "specs/buys.spec.ts");
      await unfold();
      seen.damaged = [await tab.text(".card > header .tag"), await texts(".notice")];
      await open("alone");
      seen.alone = await tab.text(".notice");
      await tab.evaluate(() => location.hash = "spec=gone");
      await tab.waitForText("This report has no spec gone");
      return seen;`,
    value: {
      diff: [
        [/^real.*tab\.title\(\) →\s"Shop"/, /^changed.*"Store"/],
        all(/Step \d is the first that differs/, /api\.json: the body differs/, /\+\s+"id": 2/),
        [/^Only in real/, /^Only in changed/, /^Differs at step \d, in responses$/],
      ],
      parity: [[/^headless.*"Shop"/, /^cmux.*"Store"/], not(/api\.json/), [HOSTILE, /^Differs at step \d$/]],
      damaged: [/^Cannot compare: a blob/, [/does not match its digest/, /is missing from the run folder/]],
      alone: /tabspec-data\/\w+\.js is missing/,
    },
  },
};

export const PAGE_CASES = Object.fromEntries(
  Object.entries(CASES).map(([name, one]) => [name, { ...one, spec: HELPERS + one.spec }]),
);
