import assert from "node:assert/strict";
import { build } from "esbuild";
import { cli, runSpecs, startCli } from "../support/cli.ts";
import { assertExit, assertLike, eventually } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { body, html, script } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const source = ({ cart = "'Cart'", help = "'Help'", title = "Shop" } = {}) =>
  `import { show } from "./show.js";
  function openCart() { show(${cart}); }
  function openHelp() { show(${help}); }
  document.title = "${title}";
  document.querySelector("#cart").onclick = openCart;
  document.querySelector("#help").onclick = openHelp;`;
const SHOW = `export function show(text) { document.querySelector("p").textContent = text; }`;
const page = (address) =>
  `<link rel=stylesheet href=/style.css><button id=cart>a</button><button id=help>b</button><p></p><script type=module src="${address}"></script>`;
const opens = (name, text) =>
  `await tab.goto("/"); await tab.click("#${name}"); assert.equal(await tab.text("p"), "${text}")`;
const SPECS = specFiles({ cart: opens("cart", "Cart"), help: opens("help", "Help") });
const notesOf = ({ record }) => record.specs.map(({ cached, cacheNote }) => cached || cacheNote);

/** Modules as a development server gives them, with the time of the last edit in the address. */
function developmentServer() {
  let edits = 0;
  const server = startServer({ "/show.js": script(SHOW), "/style.css": body("", "text/css") });
  const put = (text) =>
    Object.assign(server.routes, { "/": html(page(`/app.js?t=${edits++}`)), "/app.js": script(text) });
  put(source());
  return Object.assign(server, { put });
}

Deno.test("--affected with a minified bundle under a hashed name", async (t) => {
  using project = createProject({
    "tabspec.json": { site: "public" },
    "public/style.css": "",
    "src/show.js": SHOW,
    ...SPECS,
  });
  const put = async (text) => {
    project.write({ "src/app.js": text });
    await Deno.remove(project.path("public/assets"), { recursive: true }).catch(() => {});
    const { metafile } = await build({
      ...{
        absWorkingDir: project.root,
        entryPoints: ["src/app.js"],
        outdir: "public/assets",
        entryNames: "[name]-[hash]",
      },
      ...{ bundle: true, minify: true, format: "esm", metafile: true },
    });
    project.write({ "public/index.html": page(Object.keys(metafile.outputs)[0].replace("public", "")) });
  };
  const after = async (changes) => {
    await put(source(changes));
    return await runSpecs(project, ["--affected"]);
  };
  assertExit(await after(), 0);

  await t.step("only the spec that ran a broken function runs, and it fails", async () => {
    await put(source({ help: "['No', 'help'].map((word) => word).join(' ')" }));
    const { stdout } = await cli(project, ["run", "--list", "--affected", "--reporter", "json"]);
    const run = await runSpecs(project, ["--affected"]);
    assertExit(run, 1);
    assertLike(notesOf(run), [true, /^Not reused: public\/assets\/app-\w+.js has changed in .* which the spec ran/]);
    assert.deepEqual(notesOf({ record: JSON.parse(stdout) }), notesOf(run));
    assert.match(run.spec("cart").notes[0], /Only code that it never ran/);
  });
  await t.step("a change at the top level, or to CSS, runs both", async () => {
    assertLike(notesOf(await after({ title: "Store" })), [/top level/, /top level/]);
    project.write({ "public/style.css": "p { color: red }" });
    assertLike(notesOf(await after({ title: "Store" })), [/style.css has changed/, /style.css has changed/]);
  });
  await t.step("--cache alone goes by the bytes", async () => {
    await put(source({ title: "Store", help: "'He' + location.hash + 'lp'" }));
    assertLike(notesOf(await runSpecs(project, ["--cache"])), [/is gone/, /is gone/]);
    assertLike(notesOf(await after({ title: "Store" })), [/not all that ran of it is known/, /not all that ran/]);
  });
});

Deno.test("--affected with a development server's modules", async () => {
  await using server = developmentServer();
  using project = createProject({ "tabspec.json": { baseUrl: server.origin, affected: true }, ...SPECS });
  const after = async (text) => {
    server.put(text);
    return notesOf(await runSpecs(project));
  };
  await after(source());
  assertLike(await after(source({ cart: "'Basket'" })), [/app.js.* has changed in openCart\(\) at line 2/, true]);
  assertLike(await after(source({ cart: "(" })), [/does not parse/, /does not parse/]);
  assert.deepEqual(await after(`// A remark.\n${source()}`), [true, true]);
});

Deno.test("--affected runs a spec that could tell of a function without a seen call", async () => {
  const library = (word) => `function unrun() { return "${word}" }`;
  const loads = `await tab.goto("/");`;
  const isOld = (code) => `assert.match(await tab.evaluate(${code}), /old/)`;
  using project = createProject({
    "tabspec.json": { site: "public", affected: true },
    "public/index.html": `<script src=library.js></script>`,
    "public/leaves.html":
      `<script src=library.js></script><script>onpagehide = () => localStorage.word = unrun()</script>`,
    "public/framed.html": `<iframe src=/></iframe>`,
    "public/worker.js": `importScripts("library.js"); postMessage(unrun())`,
    "public/library.js": library("old"),
    ...specFiles({
      asData: loads + isOld(`async () => (await fetch("library.js")).text()`),
      asText: loads + isOld(`() => String(unrun)`),
      beforeReload: `${loads} ${isOld("() => unrun()")}; await tab.reload()`,
      byEvaluate: loads + isOld("() => unrun()"),
      inFrame: `await tab.goto("/framed.html"); ${isOld("() => frames[0].unrun()")}`,
      inPopup: `${loads} const [popup] = await Promise.all([tab.waitForPopup(), tab.evaluate(() => void open("/"))]);
        await popup.waitForFunction(() => window.unrun); assert.equal(await popup.evaluate(() => unrun()), "old")`,
      inWorker: loads +
        isOld(`() => new Promise((done) => new Worker("worker.js").onmessage = ({ data }) => done(data))`),
      onLeaving: `await tab.goto("/leaves.html"); ${loads} ${isOld("() => localStorage.word")}`,
      rerouted:
        `${loads} await tab.route("**/other.js", (route) => route.continue({ url: route.request().url().replace("other", "library") }));
        ${
          isOld(
            `() => new Promise((done) => document.head.append(Object.assign(document.createElement("script"), { src: "other.js", onload: () => done(unrun()) })))`,
          )
        }`,
      untouched: loads,
    }),
  });
  assertExit(await runSpecs(project), 0);
  project.write({ "public/library.js": library("new") });
  const { record } = await runSpecs(project);
  assert.deepEqual(record.specs.filter(({ status }) => status !== "failed").map(({ id, cached }) => [id, cached]), [
    ["specs/untouched.spec.ts", true],
  ]);
});

Deno.test("--watch with --affected follows a live server's code", async () => {
  await using server = developmentServer();
  using project = createProject({ "tabspec.json": { baseUrl: server.origin }, ...SPECS });
  await using live = startCli(project, ["run", "--watch", "--affected"]);
  const round = async (count) => {
    await live.reach(eventually(() => assert.equal(live.seen.stderr.split("Watching for changes").length - 1, count)));
    await eventually(() => assert.equal(live.seen.stdout.split("Run folder").length - 1, count));
    return live.seen.stdout.split("Run folder")[count - 1].match(/[✓✗] \S+( \(cached)?/g).sort();
  };
  assert.deepEqual(await round(1), ["✓ specs/cart.spec.ts", "✓ specs/help.spec.ts"]);
  server.put(source({ help: "'Broken'" }));
  assert.deepEqual(await round(2), ["✓ specs/cart.spec.ts (cached", "✗ specs/help.spec.ts"]);
  live.signal("SIGINT");
  assertExit(await live.done, 130);
});
