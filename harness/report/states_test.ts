import assert from "node:assert/strict";
import sharp from "sharp";
import { startCmuxHost } from "../support/cmux_host.ts";
import { decodeImage } from "../support/png.ts";
import { createProject, specFiles } from "../support/project.ts";
import { readRunFolder } from "../support/run_folder.ts";
import { isQuiet } from "./page_cases.ts";
import { readReport } from "./reading.ts";
import { LOOKS, READ_LOOKS, STYLED_SITE } from "./styled_site.ts";

const files = {
  "site/lime.png": await sharp({ create: { width: 100, height: 100, channels: 3, background: "lime" } }).png()
    .toBuffer(),
  "site/style.css": `body { margin: 0; height: 3000px }
    .tiles { position: fixed; top: 0; display: flex } .tiles > * { width: 100px; height: 100px }
    .tiles div { background: url(lime.png) } form { margin-top: 1500px } .never { background: url(never.png) }`,
  "site/inner.html": "<button>Inside</button>",
  "site/index.html": `<!doctype html><link rel="stylesheet" href="style.css"><link rel="icon" href="data:,">
    <div class="tiles"><img src="lime.png" onload="top.ran = 1"><div></div><canvas></canvas></div>
    <form><label>Name <input></label><button type="button" onclick="this.textContent = 'Paid'">Pay</button>
    <a href="inner.html">Away</a><p id="host"></p><iframe src="inner.html"></iframe><noscript>No script</noscript></form>
    <script>
      top.ran = 1;
      host.attachShadow({ mode: "open" }).innerHTML = "<b>In the shade</b>";
      Object.assign(document.querySelector("canvas").getContext("2d"), { fillStyle: "blue" }).fillRect(0, 0, 300, 150);
      addEventListener("click", () => console.log("paying"));
    </script>`,
  ...STYLED_SITE,
  "site/late.html": `<input type="password"><button disabled>Late</button><a href="#">Help</a>
    <p><img loading="lazy" alt="" width="20" height="20" src="lime.png" style="margin-top: 30000px">
    <script>oninput = () => setTimeout(() => document.querySelector("button").disabled = false, 1000)</script>`,
  "specs/pages/late.ts": `const UNRELATED = "far from any step";

export async function finish(tab) {
  await tab.fill("input", "pass");
  await tab.click("button");
}`,
  ...specFiles({
    styled: `await tab.goto("/styled/"); await tab.evaluate(() => document.fonts.ready.then(() => {}));
      await tab.click("button"); throw new Error("enough");`,
    helped: `import { finish } from "./pages/late.ts";\nawait tab.goto("/late.html"); await finish(tab);`,
    pays: `await tab.goto("/");
await tab.fill("input", "Ada");
await tab.click("button");
await tab.title();
await tab.fill("input", "Grace");
throw new Error("no receipt");`,
    far: `await tab.goto("/late.html"); await tab.$eval("a", (link) => void (link.hidden = true));
      await page.locator("a").click({ timeout: 100 }).catch(() => {});
      await expect(page.locator("img")).toHaveId("near", { timeout: 100 }).catch(() => {});
      throw new Error("later");`,
    wrong: `await tab.goto("/"); await expect(page.locator("button")).toHaveText("Buy", { timeout: 300 });`,
  }),
};

function edit(folder) {
  const { record, spec } = readRunFolder(folder);
  assert.doesNotMatch(JSON.stringify(spec("helped")), /UNRELATED|\\"pass\\"/);
  spec("pays").steps[4].snapshots.after = { leftOut: "the page has too many elements" };
  Deno.writeTextFileSync(`${folder}/run.json`, JSON.stringify(record));
}

const AT_CLICK = `
  const ready = () => tab.waitForSelector('.viewer [aria-busy="false"]');
  const inState = (read) => tab.evaluate("(" + read + ")(document.querySelector('.sheet iframe').contentDocument)");
  await tab.setViewport({ width: 2400, height: 1200 });
  await tab.goto(params.root + "/report/index.html#spec=specs/pays.spec.ts&step=2");
  await ready();
`;

const styledIn = (report) => ({
  spec: `${READ_LOOKS} await open("${report}", "specs/styled.spec.ts"); return await looks();`,
  value: LOOKS,
  check: isQuiet,
});

const cases = {
  "a state has its fonts, images, imported and adopted styles": styledIn("report"),
  "so has one that was recorded on cmux": styledIn("cmux"),

  "a step that waited has its call log and a helper's source line, and the keyboard picks an element": {
    spec: `
      await tab.goto(params.root + "/report/index.html#spec=specs/helped.spec.ts&step=2");
      await tab.waitForSelector('.viewer [aria-busy="false"]');
      const beside = await tab.text(".beside");
      await tab.focus("text/Pick element");
      for (const key of ["Enter", "Tab", "Tab", "Tab", "Enter"]) await tab.press(key);
      await tab.waitForSelector(".picked code");
      const room = await page.$eval(".sheet iframe", (frame) => frame.contentDocument.images[0].offsetWidth);
      return { beside, picked: (await texts(".picked code"))[0], room };`,
    value: {
      beside: /> 5 \| +await tab\.click\("button"\)[^]*pages\/late\.ts:5[^]*Call log[^]*disabled/,
      picked: /Help/,
      room: 20,
    },
    check: isQuiet,
  },

  "a failed spec opens at the step that failed, with the whole error beside it": {
    spec: `
      await open("report", "specs/wrong.spec.ts");
      return [await tab.text(".viewer > .head"), await tab.text(".beside")];`,
    value: [/toHaveText/, /Expected[^]*Buy/],
  },

  "a caught error is not taken for the failure, and an element that cannot be seen is accounted for": {
    spec: `
      await open("report", "specs/far.spec.ts");
      const opened = await tab.text(".viewer > .head");
      await tab.click("aria/Previous step");
      await tab.click("text/Scroll to the element");
      const top = await page.$eval(".sheet iframe", (frame) => frame.contentDocument.images[0].getBoundingClientRect().top);
      await tab.click("aria/Previous step");
      await tab.waitForText("The element is hidden");
      return [opened, top > 0 && top < 720];`,
    value: [/At the failure/, true],
    check: isQuiet,
  },

  "a step's page is shown as it was, with its target and point, and nothing in it runs or loads": {
    spec: `${AT_CLICK}
      const after = await inState((page) => page.querySelector("button").textContent);
      await tab.click(".viewer >> text/Before");
      await ready();
      const before = await inState((page) => {
        const [button, point] = [page.querySelector("button"), document.querySelector(".point").style];
        return [
          button.textContent,
          getComputedStyle(button).outlineWidth,
          page.elementFromPoint(parseFloat(point.left), parseFloat(point.top)) === button,
          page.querySelector("input").value,
          page.defaultView.scrollY > 0,
          page.querySelector("#host").shadowRoot.textContent,
          page.querySelector("iframe").contentDocument.body.textContent,
          page.querySelectorAll("script, noscript, [onload], link").length,
          "ran" in globalThis,
          document.querySelector(".sheet iframe").sandbox.value,
        ];
      });
      await tab.screenshot({ selector: ".sheet", silent: true });
      await (await tab.frame(".sheet iframe")).click("a");
      const stayed = await inState((page) => page.querySelector("button").textContent);
      return { after, before, stayed, beside: await tab.text(".beside") };`,
    value: {
      after: "Paid",
      before: ["Pay", "3px", true, "Ada", true, "In the shade", "Inside", 0, false, "allow-same-origin"],
      stayed: "Pay",
      beside: /> 3 \| await tab\.click\("button"\)(?![^]*Result)[^]*paying/,
    },
    async check(spec, run) {
      const { at } = await decodeImage(run.blob(spec.screenshots[0]));
      // The page is shown at about three quarters of its size.
      assert.deepEqual([at(40, 40), at(115, 40), at(190, 40)], ["lime", "lime", "blue"]);
      assert.deepEqual(spec.responses.filter(({ url }) => !/^(file|data):/.test(url)), []);
      isQuiet(spec);
    },
  },

  "an element is picked, and the arrow keys and the film strip move between steps": {
    spec: `${AT_CLICK}
      const frame = await tab.frame(".sheet iframe");
      const picked = [];
      for (const [within, selector, tag] of [[frame, "input", "<input"], [await frame.frame("iframe"), "button", "<button"]]) {
        await tab.click("text/Pick element");
        await within.click(selector);
        await tab.waitForFunction((tag) => document.querySelector(".picked").textContent.includes(tag), {}, tag);
        picked.push(await texts(".picked code"));
      }
      const seen = [];
      for (let i = 0; i < 3; i++) {
        await tab.press("ArrowRight");
        await ready();
        seen.push(await tab.text(".viewer"));
      }
      const failed = [await inState((page) => page.querySelector("input").value), await tab.evaluate(() => location.hash)];
      await page.locator(".film").click({ position: { x: 1, y: 5 } });
      const first = await tab.text(".viewer > .head");
      await ready();
      await tab.setViewport({ width: 360, height: 640 });
      const overflow = await page.$eval("main", (main) => main.scrollWidth - main.clientWidth);
      await tab.click("text/Actual size");
      const width = await page.$eval(".glass", (glass) => glass.scrollWidth);
      return { picked, seen, failed, first, overflow, width };`,
    value: {
      picked: [
        ["label/Name", `page.locator("role=textbox[name='Name']")`],
        ['role/button[name="Inside"]', /^page\.frameLocator\(.+\)\.locator\("role=button\[name='Inside'\]"\)$/],
      ],
      seen: [/tab\.title[^]*Shown: after step 2/, /too many elements. This is the film strip at/, /At the failure/],
      failed: ["Grace", /step=5/],
      first: /tab\.goto/,
      overflow: 0,
      width: 1280,
    },
    check: isQuiet,
  },
};

Deno.test("page states in the report", async (t) => {
  using place = createProject({});
  await using host = await startCmuxHost(place.tmp, { engine: "webkit" });
  const others = { cmux: ["--driver", "cmux", ...host.args, "specs/styled.spec.ts"] };
  await readReport(t, { files, flags: ["--trace", "on"], edit, cases, others });
});
