import assert from "node:assert/strict";
import type { Case } from "../conformance/suite.ts";
import { all } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";

const STYLE = `
  body { margin: 0; height: 1500px; background: white }
  div, iframe, input { position: absolute; left: 0; width: 50px; height: 50px; border: 0; padding: 0; outline: 0 }
  .secret { background: red } #host { left: 100px } iframe { left: 200px; width: 100px } #low { top: 1300px }
  #floating { position: fixed; left: 400px } input { left: 500px; caret-color: black }
  #pulse { left: 600px; background: lime; animation: pulse 0.3s infinite }
  #fade { left: 700px; animation: fade 500s forwards }
  @keyframes pulse { from { background: red } to { background: black } }
  @keyframes fade { from { background: red } to { background: blue } }`;
const SCRIPT = `
  const root = document.querySelector("#host").attachShadow({ mode: "open" });
  root.innerHTML = '<link rel="stylesheet" href="style.css"><div class="secret"></div><div id="pulse"></div>';
  root.querySelector("#pulse").style.cssText = "left: 0; top: 100px";`;

const strict = (type, body) => () =>
  new Response(body, { headers: { "content-type": type, "content-security-policy": "default-src 'self'" } });
const document = (body) => strict("text/html", `<!DOCTYPE html><link rel="stylesheet" href="style.css">${body}`);

/** Part of the conformance group of `expect`, since a group of its own would start every host once more. */
export const PICTURE_CASE: Case = {
  name: "masks, freezing and baselines work under a strict CSP, in frames, in shadow roots and over the full page",
  page: document(`<div class="secret" id="top"></div><div id="host"></div><iframe src="inner"></iframe>
    <div class="secret" id="floating"></div><input><div id="pulse"></div><div id="fade"></div>
    <div class="secret" id="low"></div><script src="script.js"></script>`),
  routes: {
    "style.css": strict("text/css", STYLE),
    "script.js": strict("text/javascript", SCRIPT),
    inner: document(`<div class="secret"></div>`),
  },
  spec: async ({ tab, page, failure }) => {
    const mask = [".secret", page.frameLocator("iframe").locator(".secret"), page.locator("#absent")];
    await tab.focus("input");
    await tab.scroll(0, 300);
    await page.screenshot({ fullPage: true, mask, animations: "disabled" });
    assert.equal(await tab.evaluate(() => scrollY), 300);
    await tab.scroll(0, -300);
    const clip = { x: 25, y: 0, width: 200, height: 60 };
    await page.screenshot({ clip, mask: ["#top"], maskColor: "yellow", style: ".secret { background: cyan }" });
    await page.locator("iframe").screenshot({ mask });
    await page.screenshot({ clip });
    const jpeg = await page.screenshot({ clip, type: "jpeg", quality: 50 });
    assert.deepEqual([...jpeg.subarray(0, 2)], [0xff, 0xd8]);
    assert.match(await failure(page.screenshot({ mask, maskColor: "reddish" })), /"reddish" is not a colour/);
    assert.match(await failure(page.screenshot({ clip: { ...clip, x: 9000 } })), /clip lies outside/);
    assert.equal(await tab.evaluate(() => document.getAnimations().some((each) => each.playState === "running")), true);

    const framing = { clip: { x: 0, y: 0, width: 760, height: 160 }, threshold: 0 };
    await expect(tab).toHaveScreenshot("top.png", framing);
    await expect(page).toHaveScreenshot("top.png", framing);
    await tab.evaluate(() => void (document.querySelector("#top").style.background = "black"));
    await expect(page).not.toHaveScreenshot("top.png", framing);
    await expect(page).toHaveScreenshot("top.png", framing);
  },
  fails: all(/^The spec has 2 failures/, /no baseline, so this picture was written/, /in 2500 pixels/, /Diff: .*\.png/),
  async check(spec, run) {
    const [whole, clipped, element, plain] = await Promise.all(
      spec.screenshots.slice(0, 4).map((shot) => decodeImage(run.blob(shot))),
    );
    const colours = (image, ...points) => points.map(([x, y]) => image.at(x, y)).join(" ");
    assert.equal(colours(whole, [0, 0], [149, 49], [225, 25], [425, 25], [25, 1325]), "magenta ".repeat(5).trim());
    assert.equal(colours(whole, [50, 25], [275, 25], [425, 325]), "white white white");
    assert.equal(colours(whole, [625, 25], [125, 125], [725, 25]), "lime lime blue");
    assert.deepEqual([clipped.width, clipped.height], [200, 60]);
    assert.equal(colours(clipped, [24, 0], [25, 0], [100, 25], [190, 25]), "yellow white cyan cyan");
    assert.equal(colours(element, [25, 25], [75, 25]), "magenta white");
    assert.equal(colours(plain, [10, 25], [100, 25], [190, 25]), "red red red");
    assert.deepEqual(spec.comparisons.map(({ outcome }) => outcome), ["written", "same", "different", "different"]);
    const baseline = await decodeImage(run.blob(spec.comparisons[0].actual));
    assert.equal(colours(baseline, [500, 25], [501, 25]), "white white");
  },
};
