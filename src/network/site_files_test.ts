import assert from "node:assert/strict";
import { temporaryFolder } from "../../scripts/temporary_folder.js";
import { Workspace } from "../base/workspace.ts";
import { siteIcon, siteSource } from "./site_files.ts";

function openSite(files) {
  const folder = temporaryFolder(files);
  const site = {
    workspace: new Workspace(folder.root),
    mounts: { "/": folder.path("site"), "/lib": folder.path("vendor") },
  };
  const served = [];
  const source = siteSource(
    site,
    ({ path, found }) => served.push([path, found instanceof Uint8Array ? "file" : found]),
  );
  const ask = (path, fields = {}) =>
    source({ method: "GET", url: `http://site.test${path}`, type: "", headers: {}, ...fields });
  const get = async (path, fields?) => {
    const response = await ask(path, fields);
    return `${response.status} ${await response.text()}`;
  };
  return { ...folder, site, served, ask, get };
}

Deno.test("a site serves files, indexes and mounts, and notes each path that was asked for", async () => {
  using site = openSite({
    "site/index.html": "home",
    "site/é 1.txt": "é",
    "site/library.js": "own",
    "vendor/a.js": "lib",
  });
  assert.equal(await site.get("/?q=1"), "200 home");
  assert.equal(await site.get("/%C3%A9%201.txt"), "200 é");
  assert.equal(await site.get("/lib/a.js"), "200 lib");
  assert.equal(await site.get("/library.js"), "200 own");
  assert.equal(await site.get("/gone.js"), "404 Not found: /gone.js");
  assert.deepEqual(site.served, [
    ["site/index.html", "file"],
    ["site/é 1.txt", "file"],
    ["vendor/a.js", "file"],
    ["site/library.js", "file"],
    ["site/gone.js", undefined],
  ]);
});

Deno.test("a folder redirects to its slash, with the query and on the same host", async () => {
  using site = openSite({ "site/docs/index.html": "" });
  for (const path of ["/docs?a=1", "//docs?a=1"]) {
    const { status, headers } = await site.ask(path);
    assert.deepEqual([status, headers.get("location")], [301, "/docs/?a=1"]);
  }
  assert.deepEqual(site.served[0], ["site/docs", "folder"]);
});

Deno.test("text is sent as UTF-8, unless a page names its own encoding", async () => {
  using site = openSite({
    "site/a.html": "<p>",
    "site/b.html": "<meta charset=latin1>",
    "site/c.png": "",
    "site/d": "",
  });
  const typeOf = async (path) => (await site.ask(path)).headers.get("content-type");
  assert.deepEqual(await Promise.all(["/a.html", "/b.html", "/c.png", "/d"].map(typeOf)), [
    "text/html; charset=utf-8",
    "text/html",
    "image/png",
    "application/octet-stream",
  ]);
});

Deno.test("a range is cut to the file, and refused beyond it", async () => {
  using site = openSite({ "site/a.txt": "0123456789" });
  for (
    const [range, ...expected] of [
      ["bytes=2-4", 206, "bytes 2-4/10", "234"],
      ["bytes=0-", 206, "bytes 0-9/10", "0123456789"],
      ["bytes=8-99", 206, "bytes 8-9/10", "89"],
      ["bytes=10-", 416, "bytes */10", ""],
    ]
  ) {
    const response = await site.ask("/a.txt", { headers: { range } });
    assert.deepEqual([response.status, response.headers.get("content-range"), await response.text()], expected);
  }
});

Deno.test("a site refuses what is outside it, private or malformed, without naming the workspace's place", async () => {
  using site = openSite({ "notes.txt": "private", "site/.env": "private", "site/a.txt": "" });
  using outside = temporaryFolder({ "b.txt": "private" });
  Deno.symlinkSync(outside.path("b.txt"), site.path("site/link.txt"));
  assert.equal(await site.get("/..%2Fnotes.txt"), "403 The path leads out of the site");
  assert.match(await site.get("/.env"), /^403 Cannot serve "site\/.env": dot files are private/);
  assert.match(await site.get("/link.txt"), /^403 Cannot serve "site\/link.txt": it links to a place outside/);
  assert.equal(await site.get("/%E0"), "400 The path is malformed");
  assert.equal(await site.get("/a.txt", { method: "POST" }), "405 This server only serves files");
});

Deno.test("the site's icon is evidence whether or not the browser asks for it", async () => {
  using site = openSite({ "site/index.html": "" });
  assert.equal(siteIcon(site.site), undefined);
  site.write("site/favicon.ico", "i");
  assert.equal(await site.get("/favicon.ico", { type: "icon" }), "200 i");
  assert.deepEqual(site.served, []);
  assert.deepEqual(siteIcon(site.site), { path: "site/favicon.ico", found: new Uint8Array([105]) });
});
