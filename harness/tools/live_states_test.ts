import assert from "node:assert/strict";
import { LOOKS, READ_LOOKS, STYLED_SITE } from "../report/styled_site.ts";
import { startService } from "../service/server.ts";
import { assertLike } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { startServer } from "../support/server.ts";
import { AS_PAGE, mount } from "./api_steps.ts";
import { startViewer } from "./viewer.ts";

const OPEN = `await tab.goto("/styled/"); await tab.evaluate(() => document.fonts.ready.then(() => {}));`;
const FILES = {
  ...STYLED_SITE,
  "tabspec.json": { site: "site", timeout: 240_000 },
  "site/long.txt": `${"word ".repeat(5000)}the end`,
  ...specFiles({ styled: `${OPEN} await tab.click("button");` }),
};

Deno.test("page states on the live page", async (t) => {
  using project = createProject(FILES);
  await using viewer = await startViewer();
  await using service = await startService(project, ["--trace", "on"]);
  const { origin, token } = service;
  const show = (fragment, code, params) =>
    viewer.browse(`${READ_LOOKS} await tab.goto("about:blank"); await tab.goto(params.url); ${code}`, {
      ...params,
      url: `${origin}/#token=${token}&${fragment}`,
    });

  await t.step("a script on a named tab has its states, with what an earlier script loaded", async () => {
    await service.run({ tab: "a", code: OPEN });
    const code =
      `await tab.click("button"); await tab.evaluate(() => fetch("/long.txt").then((got) => got.text()).then(() => {}));`;
    const { id } = await service.run({ tab: "a", code });
    const seen = await show(
      `run=${id}`,
      `const seen = { looks: await looks() };
      await tab.click(".viewer >> text/Before");
      await looks();
      await tab.click("text/Pick element");
      await (await tab.frame(".sheet iframe")).click("button");
      await shown(".picked", "Playwright");
      seen.picked = await tab.text(".picked code");
      await tab.waitForFunction(() => document.querySelector(".film img").naturalWidth === 400);
      await tab.press("ArrowRight");
      await shown(".viewer > .head", "tab.evaluate");
      await tab.click(".beside summary");
      await shown(".beside .body", "Show all 25,007 characters");
      return seen;`,
    );
    assertLike(seen, { looks: LOOKS, picked: /Go/ });
  });

  await t.step("a state runs no script and makes no request, and the page around it allows no more", async () => {
    await using site = startServer({
      "/": html(`<body onload="top.ran = 1"><script>top.ran = 1</script><link rel="icon" href="data:,">
        <style>p { background: url(/gone) }</style><p>Text</p><img src="/gone" onerror="top.ran = 1">
        <iframe srcdoc="<script>top.ran = 1</script><img src=/gone><b>Inner</b>"></iframe><a href="/gone">Away</a>`),
    });
    const { id } = await service.run({ code: `await tab.goto("${site.origin}/"); await tab.waitForNetworkIdle();` });
    site.requests.length = 0;
    const seen = await show(
      `run=${id}`,
      `await tab.waitForSelector('.viewer [aria-busy="false"]');
      await (await tab.frame(".sheet iframe")).click("a");
      return await tab.evaluate(async (url) => {
        const page = document.querySelector(".sheet iframe").contentDocument;
        const inner = page.querySelector("iframe").contentDocument;
        // What the builder leaves out is also forbidden, in the state and in its frames.
        const loads = await Promise.all([page, inner].map((each) => {
          each.body.append(Object.assign(each.createElement("script"), { textContent: "top.ran = 1" }));
          const image = each.body.appendChild(Object.assign(each.createElement("img"), { src: url }));
          return image.decode().then(() => "loaded", () => "failed");
        }));
        document.head.append(Object.assign(document.createElement("style"), { textContent: "body { order: 7 }" }));
        return [inner.querySelector("b").textContent, loads, "ran" in globalThis, getComputedStyle(document.body).order];
      }, params.gone);`,
      { gone: `${site.origin}/gone` },
    );
    assert.deepEqual([seen, site.requests], [["Inner", ["failed", "failed"], false, "0"], []]);
    const policy = (await service.call("GET", "/")).headers.get("content-security-policy");
    assert.doesNotMatch(policy, /unsafe|strict-dynamic|font-src/);
    assert.match(policy, /trusted-types 'none'/);
  });

  await t.step("a tool's runs have their states below its frame, and its own page gets none", async () => {
    const tool = await mount(service, { spec: "specs/styled.spec.ts" });
    const seen = await show(
      `tool=${tool.id}`,
      `await (await toolFrame()).click("[type=submit]");
      await shown(".tool .run .tag", "Passed");
      await tab.click(".tool .run summary");
      return await looks();`,
      tool,
    );
    assert.deepEqual(seen, LOOKS);
    const [{ id }] = (await service.get("/api/runs")).runs;
    const { body } = await service.call("GET", `${tool.path}api/runs/${id}`, undefined, AS_PAGE);
    assert.equal(body.status, "passed");
    assert.doesNotMatch(JSON.stringify(body), /sha256|states/);
  });
});
