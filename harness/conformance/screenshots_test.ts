import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { assertLike, having } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { body, silence, slow } from "../support/routes.ts";
import { stepOf } from "../support/run_folder.ts";
import { conformance } from "./suite.ts";

const stripes = `<body style="margin: 0"><div style="height: 1500px; background: red"></div>
  <div id=patch style="width: 120px; height: 80px; margin-left: 50px; background: lime"></div>
  <div id=tall style="width: 200px; height: 1420px; background: linear-gradient(yellow 50%, blue 50%)"></div>`;
// Noise does not compress, so the copy has to shrink to fit.
const noise = `<body style="margin: 0"><canvas id=c width=1280 height=1400></canvas><script>
  const image = new ImageData(1280, 1400);
  image.data.forEach((_, i) => image.data[i] = i % 4 === 3 ? 255 : Math.random() * 256);
  c.getContext("2d").putImageData(image, 0, 0)</script>`;

// Its "o" is a filled square, where that of any fallback has a hole.
const SQUARE = Deno.readFileSync(new URL("../../fixtures/conformance/square.ttf", import.meta.url));
const lettered = `<body style="margin: 0"><script>
  function show(family, url) {
    document.body.innerHTML = \`<style>@font-face { font-family: \${family}; src: url(\${url}); font-display: swap }</style>
      <div id=letter style="font: 100px/1 \${family}, serif; width: 100px; color: blue">o</div>\`;
  }</script>`;
const fontRoutes = { lettered, font: slow(body(SQUARE, "font/ttf")), never: silence };

const imageOf = (spec, run, index = 0) => decodeImage(run.blob(spec.screenshots[index]));

conformance("screenshots", [
  {
    name: "the default viewport is 1280 by 720 at scale 1",
    page: "",
    spec: async ({ tab, page }) => [
      tab.viewport(),
      page.viewport(),
      await tab.evaluate(() => [innerWidth, innerHeight, devicePixelRatio]),
    ],
    value: [having({ width: 1280, height: 720 }), having({ width: 1280, height: 720 }), [1280, 720, 1]],
  },
  {
    name: "setViewport is really applied, and lasts through a navigation",
    page: stripes,
    spec: async ({ tab }) => {
      await tab.setViewport({ width: 400, height: 300 });
      const narrow = await tab.evaluate(() => matchMedia("(max-width: 400px)").matches);
      await tab.reload();
      const shot = await tab.screenshot({ silent: true });
      return [narrow, tab.viewport(), await tab.evaluate(() => [innerWidth, innerHeight]), [shot.width, shot.height]];
    },
    value: [true, having({ width: 400, height: 300 }), [400, 300], [400, 300]],
  },
  {
    name: "deviceScaleFactor is really applied",
    page: stripes,
    spec: async ({ page, tab }) => {
      await page.setViewport({ width: 400, height: 300, deviceScaleFactor: 2 });
      const shot = await tab.screenshot({ selector: "#patch", silent: true });
      return [await tab.evaluate("devicePixelRatio"), shot.width, shot.height];
    },
    value: [2, 240, 160],
  },
  {
    name: "a screenshot shows the viewport as scrolled, and is recorded at its step",
    page: stripes,
    spec: async ({ tab }) => {
      await tab.scroll(0, 1490);
      return [await tab.screenshot({ silent: true }), tab.viewport()];
    },
    check: async (spec, run) => {
      const [shot, { width, height }] = spec.value;
      const image = await imageOf(spec, run);
      assertLike(shot, {
        dest: /./,
        mimeType: "image/png",
        bytes: run.blob(spec.screenshots[0]).length,
        width,
        height,
      });
      assertLike(spec.screenshots, [having({ step: stepOf(spec, "tab.screenshot").index, width, height })]);
      assert.deepEqual([image.width, image.at(60, 5), image.at(60, 20), spec.displays], [width, "red", "lime", []]);
    },
  },
  {
    name: "a full-page screenshot has the whole page, and leaves the scroll position",
    page: stripes,
    spec: async ({ tab }) => {
      await tab.scroll(0, 100);
      return [(await tab.screenshot({ fullPage: true, silent: true })).height, await tab.evaluate("scrollY")];
    },
    value: [3000, 100],
    check: async (spec, run) => {
      const image = await imageOf(spec, run);
      assert.deepEqual([0, 1499, 1500, 1600, 2999].map((y) => image.at(60, y)), [
        "red",
        "red",
        "lime",
        "yellow",
        "blue",
      ]);
    },
  },
  {
    name: "an element screenshot has just that element, below the fold or taller than the viewport",
    page: stripes,
    spec: async ({ tab }) => {
      await tab.screenshot({ selector: "#patch", silent: true });
      await tab.screenshot({ selector: "#tall", silent: true });
    },
    check: async (spec, run) => {
      const [patch, tall] = [await imageOf(spec, run, 0), await imageOf(spec, run, 1)];
      assert.deepEqual([patch.width, patch.height, patch.at(0, 0), patch.at(119, 79)], [120, 80, "lime", "lime"]);
      assert.deepEqual([tall.width, tall.height, tall.at(0, 0), tall.at(199, 1419)], [200, 1420, "yellow", "blue"]);
    },
  },
  {
    name: "a screenshot displays a caption and a copy small enough for a model",
    page: noise,
    spec: ({ tab }) => tab.screenshot({ fullPage: true }),
    check: async ({ displays }) => {
      assertLike(displays, [{ type: "text", text: /./ }, { type: "image", data: /./, mimeType: /^image\// }]);
      const bytes = Buffer.from(displays[1].data, "base64");
      const { width, height } = await decodeImage(bytes);
      assert(bytes.length <= 150 * 1024 && width <= 1024 && height <= 1024, `${bytes.length} B, ${width} × ${height}`);
    },
  },
  {
    name: "save writes the PNG into the workspace, under an image's name only",
    page: stripes,
    spec: async ({ tab, failure }) => [
      (await tab.screenshot({ save: "shots/home.png", silent: true })).dest,
      await failure(tab.screenshot({ save: "shots/home.ts" })),
    ],
    value: [/shots\/home\.png$/, /png/i],
    check: (spec, run) => {
      assert.deepEqual(Deno.readFileSync(run.project.path("shots/home.png")), run.blob(spec.screenshots[0]));
      assert.deepEqual([spec.screenshots[0].saved, run.project.has("shots/home.ts")], ["shots/home.png", false]);
    },
  },
  {
    name: "page.screenshot gives the PNG itself, without a display",
    page: stripes,
    spec: async ({ page }) => [
      [...(await page.screenshot({ path: "shots/page.png" })).subarray(1, 4)],
      (await page.screenshot({ encoding: "base64" })).slice(0, 6),
    ],
    value: [[80, 78, 71], "iVBORw"],
    check: (spec, run) => assert.deepEqual([spec.displays, run.project.has("shots/page.png")], [[], true]),
  },
  {
    name: "every kind of screenshot waits for web fonts, also those of a frame and of an element yet to come",
    page: lettered,
    routes: fontRoutes,
    spec: async ({ tab }) => {
      const kinds = [{}, { fullPage: true }, { clip: { x: 0, y: 0, width: 99, height: 99 } }];
      for (const [i, kind] of kinds.entries()) {
        await tab.evaluate(`show("Late${i}", "font?${i}")`);
        await tab.screenshot({ ...kind, silent: true });
      }
      await tab.evaluate(`document.body.innerHTML = ""; void setTimeout(show, 200, "Later", "font?later")`);
      await tab.screenshot({ selector: "#letter", silent: true });
      await tab.evaluate(`void (document.body.innerHTML = '<iframe src=lettered style="border: 0"></iframe>')`);
      const frame = await tab.waitForFrame("/lettered");
      await frame.waitForFunction("window.show");
      await frame.evaluate(`show("Framed", "font?framed")`);
      await tab.screenshot({ silent: true });
    },
    async check(spec, run) {
      const corners = await Promise.all(spec.screenshots.map(async (_, i) => (await imageOf(spec, run, i)).at(90, 10)));
      assert.deepEqual(corners, Array(5).fill("blue"));
    },
  },
  {
    name: "a font that never comes is named, and the failure still has its picture",
    page: lettered,
    routes: fontRoutes,
    spec: async ({ tab, soon }) => {
      await tab.evaluate(`show("Lost", "never")`);
      await tab.screenshot(soon);
    },
    fails: /the font "Lost" is still loading \(timed out/,
    check(spec) {
      assertLike(spec.screenshots, [having({ digest: spec.error.screenshot })]);
      assert.match(spec.notes.join("\n"), /taken although the font "Lost"/);
    },
  },
  {
    name: "a screenshot of a hidden element and an impossible viewport are refused",
    page: "<p id=a hidden>A</p>",
    spec: async ({ tab, soon, failure }) => [
      await failure(tab.screenshot({ selector: "#a", ...soon })),
      await failure(() => tab.setViewport({ width: -1, height: 100 })),
    ],
    value: [/hidden|not visible/, /width/],
  },
]);
