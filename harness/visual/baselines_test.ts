import assert from "node:assert/strict";
import { cli, runSpecs } from "../support/cli.ts";
import { all, assertExit, assertFailed, assertPassed } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { createProject, link, specFiles } from "../support/project.ts";

const SUFFIX = `headless-${Deno.build.os}.png`;
const BASELINE = `specs/box.spec.ts-snapshots/box-${SUFFIX}`;
const box = (colour) =>
  `<div style="width: 40px; height: 40px; background: blue"><p style="width: 10px; height: 10px; background: ${colour}">`;

Deno.test("a baseline from missing to written, reused, changed and updated", async () => {
  using project = createProject({
    "tabspec.json": { site: "site" },
    "site/index.html": box("red"),
    ...specFiles({ box: `await tab.goto("/"); await expect(page.locator("div")).toHaveScreenshot("box.png");` }),
  });
  const run = (args = [], env = {}) => runSpecs(project, ["--cache", ...args], { env });

  const first = await run();
  assertFailed(first.spec("box"), all(/was written as one/, new RegExp(`Written: .*${BASELINE}`)));

  const second = await run([], { CI: "1" });
  assertPassed(second.spec("box"));
  assert.deepEqual(second.spec("box").files.filter(({ use }) => use === "baseline").map(({ path }) => path), [
    BASELINE,
  ]);
  assert((await run()).spec("box").cached);
  Deno.renameSync(project.path(BASELINE), project.path("aside.png"));
  assert.match((await cli(project, ["verify", project.out])).output, /box-headless.*is gone/);
  assertFailed((await run([], { CI: "1" })).spec("box"), /none is written while CI is set/);
  assert(!project.has(BASELINE));
  Deno.renameSync(project.path("aside.png"), project.path(BASELINE));

  project.write({ "site/index.html": box("white") });
  const changed = await run();
  assertFailed(changed.spec("box"), /differs from its baseline in 100 pixels \(6.3%\)/);
  const shown = (role) => decodeImage(Deno.readFileSync(new RegExp(`${role}: +(\\S+)`).exec(changed.output)[1]));
  const pictures = await Promise.all(["Expected", "Actual", "Diff"].map(shown));
  assert.deepEqual(pictures.map(({ at }) => at(5, 5)), ["red", "white", "red"]);

  const updated = await run(["--update-snapshots"]);
  assertPassed(updated.spec("box"));
  assert.match(updated.output, /Wrote the baseline specs\/box/);
  assert.match(updated.spec("box").cacheNote, /Never reused: it wrote a baseline/);
  assert.equal(updated.spec("box").digests.steps, second.spec("box").digests.steps);
  assertExit(await cli(project, ["verify", project.out]), 0);
});

Deno.test("tolerances, names and pages that never settle", async () => {
  const start = `await tab.goto("/"); const div = page.locator("div");
    const paint = (colour) => tab.evaluate((colour) => void (document.querySelector("p").style.background = colour), colour);
    const failure = (call) => call.then(() => "passed", (error) => error.message);`;
  using project = createProject({
    "tabspec.json": { site: "site", snapshotDir: "shots", screenshotTolerance: { maxDiffPixels: 99 } },
    "site/index.html": box("red"),
    [`shots/specs/names.spec.ts-snapshots/linked-${SUFFIX}`]: link("../../../elsewhere.png"),
    [`shots/specs/names.spec.ts-snapshots/damaged-${SUFFIX}`]: "version https://git-lfs",
    ...specFiles({
      tolerance: `${start}
        await expect(div).toHaveScreenshot("a.png");
        await tab.setViewport({ width: 400, height: 300, deviceScaleFactor: 2 });
        await expect(div).toHaveScreenshot("a.png");
        await tab.setViewport({ width: 400, height: 300, deviceScaleFactor: 1 });
        await paint("#f00000");
        const results = [await failure(expect(div).toHaveScreenshot("a.png"))];
        results.push(await failure(expect(div).not.toHaveScreenshot("a.png")));
        for (const more of [{}, { maxDiffPixels: 100 }, { maxDiffPixels: 100, maxDiffPixelRatio: 0.01 }]) {
          results.push(await failure(expect(div).toHaveScreenshot("a.png", { threshold: 0, ...more })));
        }
        results.push(await failure(expect(page.locator("p")).toHaveScreenshot("a.png", { maxDiffPixelRatio: 1 })));
        display(results.map((text) => /passed|the same|100 pixels|is 10 × 10/.exec(text)?.[0] ?? text).join());`,
      names: `${start}
        const names = ["../a.png", "/a.png", ["a", "..", "..", "b.png"], "a.txt", "linked.png", "damaged.png"];
        const results = [];
        for (const name of names) results.push(await failure(expect(div).toHaveScreenshot(name)));
        results.push(await failure(expect(div).not.toHaveScreenshot("none.png")));
        results.push(await failure(expect(page.locator("div, p")).toHaveScreenshot("two.png")));
        results.push(await failure(expect(page.locator("h1")).toHaveScreenshot("no.png", { timeout: 200 })));
        return results;`,
      numbered: `${start}
        let tries = 0;
        await expect(async () => {
          await expect(div).toHaveScreenshot();
          assert(++tries > 1);
        }).toPass({ intervals: [0] });
        await expect(div).toHaveScreenshot({ mask: ["p"] });`,
      restless: `${start}
        await tab.evaluate(() => {
          const grow = () => {
            document.querySelector("div").style.width = 40 + Math.round(performance.now() / 10) + "px";
            requestAnimationFrame(grow);
          };
          grow();
        });
        await expect(div).toHaveScreenshot({ timeout: 400 });`,
    }),
  });
  const run = await runSpecs(project);
  assert.equal(run.spec("tolerance").displays[0]?.text, "passed,the same,100 pixels,passed,100 pixels,is 10 × 10");
  assertPassed(run.spec("names"), [
    /must stay in/,
    /must stay in/,
    /must stay in/,
    /does not end with \.png/,
    /link out of its folder/,
    /not a whole PNG/,
    /none is written for \.not/,
    /strict mode violation/,
    /^expect\(locator\("h1"\)\)\.toHaveScreenshot\(\) failed: no element/,
  ]);
  assertFailed(run.spec("numbered"), /^The spec has 2 failures/);
  assertFailed(run.spec("restless"), /kept changing/);
  assert.deepEqual(run.record.specs.flatMap(({ writes }) => writes.map(({ path }) => path)), [
    `shots/specs/numbered.spec.ts-snapshots/screenshot-1-${SUFFIX}`,
    `shots/specs/numbered.spec.ts-snapshots/screenshot-2-${SUFFIX}`,
    `shots/specs/tolerance.spec.ts-snapshots/a-${SUFFIX}`,
  ]);
});
