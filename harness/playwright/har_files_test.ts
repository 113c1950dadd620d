import assert from "node:assert/strict";
import { unzipSync, zipSync } from "fflate";
import { assertNoLeak } from "../secrets/leaks.ts";
import { runSpecs } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { html, json, script, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

const [SECRET, SESSION] = ["violet-Anchor-93-tundra", "s8Kd3Jq7Vm2Xp9Lw4Zt6Bn1c"];

const PRELUDE = `import { expect, test } from "tabspec";
async function visit(page) {
  await page.goto("/");
  await expect(page).toHaveTitle("Scripted");
  const ask = ([team, body]) => fetch("/team", { method: "POST", headers: { team }, body }).then((got) => got.text());
  for (const team of params.teams.split(",")) {
    expect(await page.evaluate(ask, [team, secret("WORD")])).toBe(team + " " + secret("WORD"));
  }
  await page.evaluate(() => fetch("/session").then((got) => got.json()));
}`;

const WRITING = `${PRELUDE}
test("zip", async ({ browser }) => {
  const context = await browser.newContext({ recordHar: { path: "hars/all.zip" } });
  await visit(await context.newPage());
  await context.close();
  expect((await read.bytes("hars/all.zip")).length).toBeGreaterThan(0);
});
test("update", async ({ page }) => {
  await page.routeFromHAR("hars/updated.har", { update: true });
  await visit(page);
});
test.describe("option", () => {
  test.use({ contextOptions: { recordHar: { path: "hars/some.har", urlFilter: "**/*.js", content: "omit" } } });
  test("filter", ({ page }) => visit(page));
});
test("rewritten", async ({ page, baseURL }) => {
  await page.routeFromHAR("hars/rewritten.har", { update: true, updateContent: "embed", url: /team|old/ });
  await page.route("/old", (route) => route.continue({ url: new URL("/team", baseURL).href, postData: "new" }));
  await page.goto("/");
  await page.evaluate(() => fetch("/old", { method: "POST", body: "old" }).then((got) => got.text()));
});
test("outside", ({ browser }) => browser.newContext({ recordHar: { path: "../outside.har" } }));
test("folder", ({ page }) => page.routeFromHAR("specs", { update: true }));`;

const READING = `${PRELUDE}
for (const name of ["all.zip", "updated.har", "empty.zip"]) {
  test(name, async ({ page }) => (await page.routeFromHAR("hars/" + name), await visit(page)));
}`;

Deno.test("a test saves HAR files without secrets, and is answered from them with its server down", async () => {
  using project = createProject(specFiles({ har: WRITING }));
  const run = async (origin, teams) => {
    project.write({ "tabspec.json": { baseUrl: origin, params: { teams } } });
    const result = await runSpecs(project, ["--secret", "WORD"], { env: { WORD: SECRET } });
    return (title) => result.spec(`specs/har.spec.ts > ${title}`);
  };
  {
    await using server = startServer({
      "/": html('<script src="app.js"></script>', { headers: { "set-cookie": `sid=${SESSION}` } }),
      "/app.js": script('document.title = "Scripted"'),
      "/team": async (request) => text(`${request.headers.get("team")} ${await request.text()}`)(),
      "/session": json({ session: SESSION }),
    });
    const spec = await run(server.origin, "red,blue");
    for (const title of ["zip", "update", "option > filter", "rewritten"]) assertPassed(spec(title));
    assertFailed(spec("outside"), /outside the workspace/);
    assertFailed(spec("folder"), /Cannot save the HAR file "specs"/);
  }
  const unpacked = unzipSync(Deno.readFileSync(project.path("hars/all.zip")));
  project.write(Object.fromEntries(Object.entries(unpacked).map(([name, bytes]) => [`hars/unpacked/${name}`, bytes])));
  assertNoLeak([SECRET, SESSION], "", [project.path("hars")]);
  const entriesOf = (name) => JSON.parse(project.read(`hars/${name}`)).log.entries;
  assert.equal(entriesOf("unpacked/har.har")[0].serverIPAddress, "127.0.0.1");
  assert.equal(entriesOf("updated.har")[0].serverIPAddress, undefined);
  assert.match(project.read(`hars/${entriesOf("updated.har")[0].response.content._file}`), /^<script/);
  assert.deepEqual(entriesOf("some.har").map(({ response }) => Object.keys(response.content)), [["size", "mimeType"]]);
  const rewritten = entriesOf("rewritten.har").map((
    { request },
  ) => [new URL(request.url).pathname, request.postData.text]);
  assert.deepEqual(rewritten, [["/team", "new"]]);

  project.write({ ...specFiles({ har: READING }), "hars/empty.zip": zipSync({ "note.txt": new Uint8Array(1) }) });
  const spec = await run("http://127.0.0.1:1999", "blue,red");
  for (const title of ["all.zip", "updated.har"]) assertPassed(spec(title));
  assertFailed(spec("empty.zip"), /it holds no \.har file/);
});

Deno.test("cmux refuses to save a HAR file, which would lack its documents", async () => {
  using project = createProject(specFiles({ har: WRITING }));
  await using host = await startCmuxHost(project.tmp);
  const run = await runSpecs(project, ["--driver", "cmux", ...host.args, "--grep", "update"]);
  assertFailed(run.record.specs[0], /cmux does not support the responses of documents/);
  assert(!project.has("hars"));
});
