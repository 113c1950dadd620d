import { specFiles } from "../support/project.ts";
import { isQuiet } from "./page_cases.ts";
import { readReport } from "./reading.ts";

const ITEMS = JSON.stringify(Array.from({ length: 900 }, (_, id) => ({ id, name: `item ${id}` })));
const BODY = `{"z":1.50,"10":9007199254740993,"2":${ITEMS},"last":"the end"}`;

const files = {
  "site/big.json": BODY,
  "site/index.html": `<link rel="icon" href="data:,"><h1>Walnut</h1><button onclick="load()">Load</button><script>
    console.log("ready");
    async function load() {
      console.warn("jolly slow");
      reportError(new Error("broken"));
      await fetch("gone.json");
      await (await fetch("big.json")).text();
      document.body.append("Loaded");
    }
  </script>`,
  ...specFiles({
    loads: `await tab.goto("/"); await tab.click("button"); await tab.waitForText("Loaded");`,
    wrong: `await tab.goto("/"); expect(await tab.text("h1")).toBe("Hazelnut");`,
  }),
};

const cases = {
  "a request is found, its JSON is there whole, and it leads to its step": {
    spec: `
      await open("report", "specs/loads.spec.ts");
      await tab.click("role/tab[name=Network]");
      await tab.click(".log-filters >> text/Failed");
      const failed = await texts(".entry .text");
      await tab.click(".log-filters >> text/All");
      await tab.type("aria/Search requests", "big.json");
      await tab.click(".entry summary");
      await tab.waitForSelector(".tree");
      const tree = await texts(".tree > details > .inside > .paged > *");
      await tab.click(".body >> text/Download");
      const saved = await (await tab.waitForDownload()).text();
      await tab.evaluate(() => void (navigator.clipboard.writeText = async (text) => globalThis.copied = text));
      await tab.click(".body >> text/Copy");
      await tab.click(".body >> text/Raw");
      await tab.click(".body .more");
      const whole = [saved, await tab.evaluate(() => copied), ...await texts(".body pre")];

      await tab.press("ArrowRight", { selector: "role/tab[name=Network]" });
      const lines = [await texts(".entry .text")];
      await tab.click(".log-filters >> text/Warnings");
      lines.push(await texts(".entry .text"));
      await tab.click(".entry > .more");
      return { failed, tree, whole, lines: [lines[0].slice(0, 3), lines[1]], step: await focused() };`,
    value: {
      failed: ["404 /gone.json"],
      tree: ['"z": 1.50', '"10": 9007199254740993', '"2": [900 items]', '"last": "the end"'],
      whole: [BODY, BODY, BODY],
      lines: [[/broken/, "ready", "jolly slow"], ["jolly slow"]],
      step: /^1tab\.click/,
    },
    check: isQuiet,
  },

  "search matches Expected and Received, a page error is marked, and the theme is kept": {
    spec: `
      await open("report");
      const marked = await texts(".specs a:has(.page-errors) :is(.name, .page-errors)");
      const found = [];
      for (const word of ["hazelnut", "walnut"]) {
        await tab.fill("aria/Search specs", word);
        found.push(await texts(".specs .name"));
      }
      await tab.click("aria/Switch between light and dark");
      await tab.reload();
      return { marked, found, colour: await page.$eval("body", (body) => getComputedStyle(body).backgroundColor) };`,
    value: {
      marked: ["specs/loads.spec.ts", "⚠ 1 page error"],
      found: [["specs/wrong.spec.ts"], ["specs/wrong.spec.ts"]],
      colour: "rgb(20, 22, 26)",
    },
    check: isQuiet,
  },
};

Deno.test("finding things in the report", (t) => readReport(t, { files, cases }));
