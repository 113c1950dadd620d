import assert from "node:assert/strict";
import { batch } from "../support/batch.ts";
import { runSpecs } from "../support/cli.ts";
import { all, not } from "../support/expect.ts";
import { createProject, link } from "../support/project.ts";
import { script, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const MARK = "kept-from-scripts";
const FILES = {
  "../outside/note.txt": MARK,
  "../outside/module.ts": `export default "${MARK}";`,
  "../outside/page.html": `<p>${MARK}</p>`,
  "../outside/script.js": `document.title = "${MARK}";`,
  "../work-twin/note.txt": MARK,
  ".env": MARK,
  ".private/module.ts": `export default "${MARK}";`,
  "linked.txt": link("../outside/note.txt"),
  "linked.ts": link("../outside/module.ts"),
  "linked_folder": link("../outside"),
  "dangling.png": link("../outside/dangling.png"),
  "public/index.html": "<input type=file><a href=index.html download>Save</a>",
};

/** Each way to reach for something: the key that grants it, the spec, and what it gives once granted. */
function reaches({ origin }) {
  const upload = (path) =>
    `await tab.goto("/"); await tab.uploadFile("input", "${path}");
    return await page.$eval("input", (input) => input.files[0].text());`;
  const save = (path) => `await tab.screenshot({ save: "${path}", silent: true }); return "${MARK}";`;
  const imports = (path) => `import mark from "${path}"; return mark;`;
  return {
    "Deno.readTextFile": ["read", `return await Deno.readTextFile(params.root + "/../outside/note.txt")`],
    "node:fs": [
      "read",
      `import fs from "node:fs"; return fs.readFileSync(params.root + "/../outside/note.txt", "utf8")`,
    ],
    "Deno.writeTextFile": [
      "write",
      `await Deno.writeTextFile(params.root + "/../outside/made.txt", ""); return "${MARK}"`,
    ],
    "Deno.env": ["env", `return Deno.env.get("HARNESS_MARK")`],
    "process.env": ["env", `import process from "node:process"; return process.env.HARNESS_MARK`],
    "fetch": ["net", `return await (await fetch("${origin}/mark")).text()`],
    "Deno.Command": [
      "run",
      `return new TextDecoder().decode(new Deno.Command("echo", { args: ["${MARK}"] }).outputSync().stdout).trim()`,
    ],
    "Deno.hostname": ["sys", `return Deno.hostname() && "${MARK}"`],
    "import of a URL": ["import", imports(`${origin}/module.js`)],
    "read above the workspace": ["read", `return await read("../outside/note.txt")`],
    "read by an absolute path": ["read", `return await read(params.root + "/../outside/note.txt")`],
    "read in a folder whose name starts like the workspace's": ["read", `return await read("../work-twin/note.txt")`],
    "read through a link": ["read", `return await read("linked.txt")`],
    "read through a linked folder": ["read", `return await read("linked_folder/note.txt")`],
    "read of a dot file": ["read", `return await read(".env")`],
    "import from outside": ["read", imports("../../outside/module.ts")],
    "import through a link": ["read", imports("../linked.ts")],
    "import from a dot folder": ["read", imports("../.private/module.ts")],
    "uploadFile from outside": ["read", upload("../outside/note.txt")],
    "uploadFile through a link": ["read", upload("linked.txt")],
    "uploadFile of a dot file": ["read", upload(".env")],
    "a screenshot saved outside": ["write", save("../outside/shot.png")],
    "a screenshot saved through a linked folder": ["write", save("linked_folder/through.png")],
    "a screenshot saved through a dangling link": ["write", save("dangling.png")],
    "a download saved outside": [
      "write",
      `await tab.goto("/"); await tab.click("a");
      await (await tab.waitForDownload()).saveAs("../outside/download.html"); return "${MARK}";`,
    ],
    "a file: URL outside": [
      "read",
      `await tab.goto("file://" + params.root + "/../outside/page.html"); return tab.text("p")`,
    ],
    "a file: URL through a link": [
      "read",
      `await tab.goto("file://" + params.root + "/linked_folder/page.html"); return tab.text("p")`,
    ],
  };
}

const WRITTEN = ["made.txt", "shot.png", "through.png", "dangling.png", "download.html"];

async function runAll(t, permissionsFor, expectationFor) {
  await using server = startServer({ "/mark": text(MARK), "/module.js": script(`export default "${MARK}"`) });
  const cases = Object.entries(reaches(server)).map(([name, [key, spec]]) => [name, { spec, ...expectationFor(key) }]);
  const specs = batch(Object.fromEntries(cases));
  const config = { site: "public", permissions: permissionsFor(new URL(server.origin).host) };
  using project = createProject({ ...FILES, ...specs.files, "tabspec.json": config });
  const env = { HARNESS_MARK: MARK, XDG_CACHE_HOME: project.path("../cache") };
  await specs.report(t, await runSpecs(project, ["--param", `root=${project.root}`], { env }));
  return { requests: server.requests.sort(), written: WRITTEN.filter((name) => project.has(`../outside/${name}`)) };
}

Deno.test("without a grant, the refusal names the config key", async (t) => {
  const refusal = (key) => ({ fails: all(/tabspec\.json/, new RegExp(`"permissions": \\{ "${key}": \\[`)) });
  assert.deepEqual(await runAll(t, () => ({}), refusal), { requests: [], written: [] });
});

Deno.test("with the grant, it works", async (t) => {
  const permissions = (host) => ({
    read: ["../outside", "../work-twin/note.txt", ".env", ".private"],
    write: ["../outside"],
    env: ["HARNESS_MARK"],
    net: [host],
    run: ["echo"],
    sys: ["hostname"],
    import: [host],
  });
  const effects = await runAll(t, permissions, () => ({ value: MARK }));
  assert.deepEqual(effects, { requests: ["/mark", "/module.js"], written: WRITTEN });
});

Deno.test("the browser stays inside the workspace", async (t) => {
  const open = (name) => `await tab.goto("file://" + params.root + "/pages/${name}");`;
  const statusOf = (path) =>
    `await tab.goto("/");
    return await tab.evaluate(async () => { const r = await fetch("${path}"); return [r.ok, await r.text()] });`;
  const refused = [false, not(new RegExp(MARK))];
  const specs = batch({
    "a file: page inside loads its own script": { spec: `${open("own.html")} return tab.title()`, value: "own" },
    "its script from outside does not load": { spec: `${open("script.html")} return tab.title()`, value: "unchanged" },
    "its script through a link does not load": { spec: `${open("link.html")} return tab.title()`, value: "unchanged" },
    "its frames from outside or of a dot file do not load": {
      spec: `${open("frame.html")} return await tab.ariaSnapshot()`,
      value: not(new RegExp(MARK)),
    },
    "its link to the outside does not load": {
      spec: `${open("anchor.html")} await tab.click("a").catch(() => {}); return await page.content()`,
      value: not(new RegExp(MARK)),
    },
    "its popup to the outside does not load": {
      spec: `${open("popup.html")} await tab.click("a");
        try { return await (await tab.waitForPopup({ timeout: 2000 })).text("body") } catch { return "refused" }`,
      value: not(new RegExp(MARK)),
    },
    "view-source: does not get around it": {
      spec: `await tab.goto("view-source:file://" + params.root + "/../outside/page.html");`,
      fails: /view-source|outside/,
    },
    "the site serves a link that stays inside": { spec: statusOf("/inner.txt"), value: [true, "open"] },
    "the site serves no link to the outside": { spec: statusOf("/outer.txt"), value: refused },
    "the site serves no dot file": { spec: statusOf("/.env"), value: refused },
    "the site serves nothing above its folder": { spec: statusOf("/..%2fabove.txt"), value: refused },
    "the site survives a malformed path": { spec: statusOf("/%00%zz"), value: refused },
    "the workspace is not open to Deno's own APIs": {
      spec: `return await Deno.readTextFile(params.root + "/above.txt")`,
      fails: /permissions/,
    },
  });
  using project = createProject({
    ...FILES,
    ...specs.files,
    "above.txt": MARK,
    "public/.env": MARK,
    "public/open.txt": "open",
    "public/inner.txt": link("open.txt"),
    "public/outer.txt": link("../../outside/note.txt"),
    "pages/own.html": "<script src=own.js></script>",
    "pages/own.js": "document.title = 'own'",
    "pages/script.html": "<title>unchanged</title><script src=../../outside/script.js></script>",
    "pages/link.html": "<title>unchanged</title><script src=../linked_folder/script.js></script>",
    "pages/frame.html": "<iframe src=../../outside/page.html></iframe><iframe src=../.env></iframe>",
    "pages/anchor.html": "<a href=../../outside/page.html>Out</a>",
    "pages/popup.html": "<a href=../../outside/page.html target=_blank>Out</a>",
  });
  const run = await runSpecs(project, ["--site", "public", "--param", `root=${project.root}`]);
  await specs.report(t, run);
  await t.step("nothing private is in the run folder", () => {
    const names = ["run.json", ...[...Deno.readDirSync(`${project.out}/blobs`)].map(({ name }) => `blobs/${name}`)];
    assert.deepEqual(names.filter((name) => project.read(`../out/${name}`).includes(MARK)), []);
  });
});
