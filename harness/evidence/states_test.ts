/** Page states and the film strip, through the commands. */
import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { readStoredState } from "../../src/evidence/states/read_stored.ts";
import { selectTargets } from "../conformance/targets.ts";
import { IMPORT, suiteProject } from "../suite/project.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit, assertPassed } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { readRunFolder, stepOf } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";

const SECRET = "tok-93hf82hd71";
const ROUTES = {
  "/form": html(`<style>${"h1 { color: red }".repeat(400)}</style><h1>Form</h1>
    <input id=name aria-label=Name><input id=pw type=password aria-label=Password><canvas width=9 height=9></canvas>
    <button id=go onclick="this.textContent = 'Sent'; this.title = pw.value">Send</button>
    <div id=host></div><iframe src=/inner></iframe><div id=list style="height: 20px; overflow: auto"><p style="height: 99px"></div>
    <script>
      host.attachShadow({ mode: "open" }).innerHTML = "<b>Shadowed</b>";
      document.querySelector("canvas").getContext("2d").fillRect(0, 0, 5, 5);
      list.scrollTop = 30;
      window.changes = 0;
      new MutationObserver((all) => changes += all.length).observe(document, { subtree: true, childList: true });
    </script>`),
  "/inner": html("<h2>Framed</h2>"),
  "/later": html("<body style='background: blue'><h1>Later</h1>"),
  "/huge": html(`<button>Big</button><div hidden>${"<i></i>".repeat(50_000)}</div>`),
};

const FAILING = `
  test.afterEach(({ page }) => page.goto("/later"));
  test("hard", async ({ page }) => { await page.goto("/inner"); expect(1).toBe(2); });
  test("soft", async ({ page }) => {
    await page.goto("/inner");
    await expect.soft(page.locator("h2")).toHaveText("Other", { timeout: 200 });
    await page.goto("/later");
  });
  test("passes", ({ page }) => page.goto("/inner"));`;

function nodesOf(node) {
  return [node, ...(node.childNodes ?? []).flatMap(nodesOf)];
}

async function assertSeenAtFailure(folder, spec) {
  assert.match(spec.error.url, /\/inner$/);
  assert.match(spec.error.ariaSnapshot, /Framed/);
  assert.match((await readStoredState(folder, spec, spec.error.state)).ariaSnapshot, /Framed/);
  const { default: sharp } = await import("sharp");
  const { dominant } = await sharp(readRunFolder(folder).blob({ digest: spec.error.screenshot })).stats();
  assert(dominant.r > 200, "The picture is of the later, blue page");
}

for (const target of selectTargets()) {
  Deno.test(`states hold the page around each action, and change nothing: ${target.name}`, async () => {
    await using server = startServer(ROUTES);
    using project = createProject(specFiles({
      form: `await tab.goto("/form");
        await tab.fill("#name", secret("TOKEN"));
        await tab.fill("#pw", "hunter2-horse");
        await tab.click("#go");
        return [await tab.evaluate(() => changes), await tab.ariaSnapshot("#go")];`,
      huge: `await tab.goto("/huge");`,
      soft: `import { expect } from "tabspec";
        await tab.goto("/inner"); expect.soft(1).toBe(2); await tab.goto("/later");`,
    }));
    await using host = await target.setUp?.(project);
    const args = [...target.args, ...host?.args ?? [], "--base-url", server.origin, "--secret", "TOKEN"];
    const options = { env: { TOKEN: SECRET } };
    const plain = (await runSpecs(project, [...args, "specs/form.spec.ts"], options)).spec("form");
    assert.deepEqual([plain.states, plain.film], [undefined, undefined]);
    const run = await runSpecs(project, [...args, "--trace", "on"], options);
    const spec = run.spec("form");
    assertPassed(spec, plain.value);
    assert.deepEqual(spec.digests, plain.digests);

    const click = stepOf(spec, "tab.click");
    const before = await readStoredState(project.out, spec, click.snapshots.before);
    const nodes = nodesOf(before.document.node);
    const byId = (id) => nodes.find(({ attributes }) => attributes?.id === id);
    assert.equal(before.document.target, byId("go").id);
    assert(before.point.x > 0 && before.point.y > 0);
    assert.match(byId("name").attributes.value, /TOKEN/);
    assert.equal(byId("list").attributes.rr_scrollTop, 30);
    assert.equal(byId("host").childNodes[0].isShadow, true);
    assert.match(nodes.find(({ tagName }) => tagName === "canvas").attributes.rr_dataURL, /^data:image\/png/);
    assert.match(nodes.find(({ tagName }) => tagName === "style").attributes._cssText, /color: red/);
    assert.match(JSON.stringify(Object.values(before.document.frames)), /Framed/);

    const pack = gunzipSync(run.blob(spec.states.pack)).toString();
    assert.doesNotMatch(pack, new RegExp(`${SECRET}|hunter2`));
    assert.deepEqual([pack.split('"textContent":"Shadowed"').length - 1, spec.states.texts.length], [1, 1]);
    assert.equal((await decodeImage(run.blob(spec.film.at(-1)))).width, 400);
    assert.match(run.spec("huge").steps[0].snapshots.after.leftOut, /has 5000\d elements/);
    await assertSeenAtFailure(project.out, run.spec("soft"));
    if (target.name !== "headless") return;

    const show = (...more) => cli(project, ["show", project.out, ...more]);
    assert.match((await show("--spec", "form")).stdout, /^\* 3 tab\.click\("#go"\)/m);
    assert.match((await show("--spec", "form", "--step", "3")).stdout, /Before: .*"Send".*Framed.*After: .*"Sent"/s);
    assertExit(await show("--spec", "form", "--step", "99"), 2);
    assert.match((await show("--spec", "spec")).stderr, /Cannot choose a spec: 3 match.*one of "specs\/soft/s);
    assert.match((await show()).stdout, /^specs\/soft.*Error:.*Expected: 2.*At the failure.*Framed/s);
    Deno.writeTextFileSync(`${project.out}/blobs/${spec.states.pack.digest.slice("sha256:".length)}`, "edited");
    assert.match((await cli(project, ["verify", project.out], options)).output, /page states/);
    assert.match((await show("--spec", "form", "--step", "3")).stderr, /is damaged/);
  });
}

Deno.test("a failure keeps its own page when the test goes on, and only failures keep their steps' states", async () => {
  await using server = startServer(ROUTES);
  using project = createProject(specFiles({ a: `import { expect, test } from "tabspec"; ${FAILING}` }));
  const run = await runSpecs(project, ["--base-url", server.origin, "--trace", "retain-on-failure"]);
  const [hard, soft, passes] = ["hard", "soft", "passes"].map((title) => run.spec(`specs/a.spec.ts > ${title}`));
  for (const spec of [hard, soft]) await assertSeenAtFailure(project.out, spec);
  assert(soft.steps.find(({ effect }) => effect === "asserts").snapshots.after.state >= 0);
  assert.deepEqual([passes.states, passes.film, passes.steps[0].snapshots], [undefined, undefined, undefined]);
});

Deno.test("a state's accessibility snapshot has what a hover reveals, and a pause prints no warning", async () => {
  await using server = startServer({
    "/": html("<style>nav:not(:hover) a { display: none }</style><nav>Menu <a href=/>Item</a></nav>"),
  });
  // The film strip's next picture is overdue after the wait.
  using project = createProject(specFiles({
    a: `await tab.goto("/"); await tab.hover("nav"); await wait(1300); await tab.hover("a");`,
  }));
  const { output } = await cli(project, ["run", "--base-url", server.origin, "--trace", "on", "--out", project.out]);
  assert.doesNotMatch(output, /Warning/);
  const { stdout } = await cli(project, ["show", project.out, "--step", "1"]);
  assert.deepEqual(stdout.split("After").map((half) => half.includes("Item")), [false, true]);
});

Deno.test("each state has the style sheets of its moment, from the blank page on", async () => {
  const css = (text) => () => new Response(text, { headers: { "content-type": "text/css" } });
  await using server = startServer({
    "/": html(`<link rel=stylesheet href=a.css><style id=own>${"b { color: red }".repeat(400)}</style><h1>Home</h1>`),
    "/a.css": css("i { color: red }".repeat(400)),
  });
  const changes = [
    `document.title = "Other"`,
    `document.styleSheets[0].insertRule("u { color: blue }")`,
    `own.sheet.cssRules[0].style.color = "green"`,
  ];
  using project = createProject(specFiles({
    a: `await tab.goto("/"); ${changes.map((change) => `await tab.evaluate(() => void (${change}));`).join("")}
      await page.screenshot();`,
    b: `await page.evaluate("document.body.append('Written')"); await tab.goto("/");`,
  }));
  const run = await runSpecs(project, ["--base-url", server.origin, "--trace", "on"]);
  const stateOf = (name, step, side) =>
    readStoredState(project.out, run.spec(name), run.spec(name).steps[step].snapshots[side]);
  const colours = [];
  for (const step of [0, 1, 2, 3]) {
    const sheets = nodesOf((await stateOf("a", step, "after")).document.node).map((it) => it.attributes?._cssText);
    colours.push(sheets.filter(Boolean).map((text) => `${new Set(text.match(/red|blue|green/g)).keys().toArray()}`));
  }
  assert.deepEqual(colours, [["red", "red"], ["red", "red"], ["blue,red", "red"], ["blue,red", "green,red"]]);
  const tagsOf = ({ document }) => nodesOf(document.node).flatMap(({ tagName }) => tagName ?? []);
  assert.deepEqual(tagsOf(await stateOf("a", 0, "before")), ["html", "head", "body"]);
  assert.match((await stateOf("b", 1, "before")).ariaSnapshot, /Written/);
  assert.equal(run.spec("a").film.at(-1).digest, run.spec("a").screenshots[0].digest);
});

Deno.test("a suite's trace and video decide what each attempt keeps", async () => {
  await using server = startServer(ROUTES);
  using project = suiteProject({
    "playwright.config.ts": `export default {
      retries: 1, use: { baseURL: "${server.origin}", trace: "on-first-retry", video: { mode: "on" } } }`,
    "a.spec.ts": `${IMPORT} ${FAILING}`,
  });
  assertExit(await cli(project, ["test", "--out", project.out, "-g", "soft|passes"]), 1);
  const { specs } = readRunFolder(project.out).record;
  const [soft, passes] = ["soft", "passes"].map((title) => specs.find(({ id }) => id.endsWith(title)));
  const attempts = [soft.attempts[0], soft, passes];
  assert.deepEqual(attempts.map(({ steps }) => steps.some(({ snapshots }) => snapshots)), [false, true, false]);
  assert(attempts.every(({ film }) => film.length));
  for (const attempt of attempts.slice(0, 2)) await assertSeenAtFailure(project.out, attempt);
});

Deno.test("the cache reuses a result only under the same mode, and it and merge keep the states", async () => {
  const visit = `await tab.goto("/a.html");`;
  using project = createProject({ ...specFiles({ a: visit, b: visit }), "site/a.html": "<h1>Kept</h1>" });
  const run = (...more) => runSpecs(project, ["--site", "site", "--cache", ...more]);
  await run();
  assert.equal((await run("--trace", "on")).spec("a").cached, false);
  for (const part of [1, 2]) {
    const args = ["--site", "site", "--cache", "--trace", "on", "--shard", `${part}/2`, "--out", `parts/${part}`];
    assertExit(await cli(project, ["run", ...args]), 0);
  }
  assertExit(await cli(project, ["merge", "parts", "--out", "merged"]), 0);
  assert.equal(readRunFolder(project.path("merged")).spec("b").cached, true);
  assert.match((await cli(project, ["show", "merged", "--spec", "b.spec", "--step", "0"])).stdout, /After: .*Kept/s);
  assertExit(await cli(project, ["verify", "merged"]), 0);
});
