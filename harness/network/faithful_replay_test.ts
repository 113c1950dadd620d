/** One recording and one replay of traffic that is hard to repeat: sign-ins, uploads and broken connections. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { runSpecs } from "../support/cli.ts";
import { assertFailed, assertPassed } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { assertNoLeak } from "../secrets/leaks.ts";

const PAGE = `<form action="/upload" method="post" enctype="multipart/form-data">
<input name="note"><input type="file" name="file"><button>Send</button></form>`;
const segment = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

async function startSite() {
  const issued = [];
  const issue = () => issued[issued.push(randomBytes(16).toString("hex")) - 1];
  const breaking = (headers) => (response) =>
    response.writeHead(200, headers).write("[1]", () => response.socket.end());
  const routes = {
    "/": (response) => response.writeHead(200, { "content-type": "text/html" }).end(PAGE),
    "/upload": (response) => response.end("stored"),
    "/short": breaking({ "content-length": "100", "content-type": "application/json" }),
    "/chunked": breaking({ "content-type": "application/json" }),
    "/login": (response) => {
      const claims = { name: "Ada", exp: Math.floor(Date.now() / 1000) + 600 };
      response.setHeader("set-cookie", [`sid=${issue()}; HttpOnly`, `csrf=${issue()}`, "lang=en"]);
      response.end(JSON.stringify({ token: `${segment({ alg: "HS256" })}.${segment(claims)}.${issue()}` }));
    },
    "/echo": (response, { headers }) => response.end(/own=(\w+)/.exec(headers.cookie)[1]),
    "/save": (response) => response.end("saved"),
  };
  const server = createServer((request, response) => {
    const route = routes[request.url.split("?")[0]] ?? (() => response.writeHead(404).end());
    request.resume().on("end", () => route(response, request));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => (server.close(), server.closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, issued, stop, [Symbol.dispose]: stop };
}

const FILL = `await tab.goto("/");
  await tab.fill("[name=note]", params.note ?? "abc");
  await tab.uploadFile("[type=file]", "picture.bin");`;
const SPECS = {
  form: `${FILL} await tab.click("button"); return await tab.text("body");`,
  fetch: `${FILL} return await tab.evaluate(async () =>
    (await fetch("/upload", { method: "POST", body: new FormData(document.forms[0]) })).text());`,
  api: `import { expect, test } from "@playwright/test";
    test("posts", async ({ request }) => {
      const file = { name: "a.bin", mimeType: "image/png", buffer: Buffer.from([0, 255, Number(params.byte ?? 1)]) };
      const response = await request.post("/upload", { multipart: { note: params.note ?? "abc", file } });
      expect(await response.text()).toBe("stored");
    });`,
  broken: `await tab.goto("/");
    return await tab.evaluate(() => Promise.all(["/short", "/chunked"].map(async (url) => {
      const response = await fetch(url);
      const xhr = new XMLHttpRequest();
      xhr.open("GET", url + "?xhr");
      xhr.send();
      const ended = new Promise((resolve) => xhr.onload = xhr.onerror = ({ type }) => resolve(type));
      return [response.status, response.url.endsWith(url), await response.text().catch(({ name }) => name), await ended];
    })));`,
  signIn: `await tab.goto("/");
    await tab.setCookie({ name: "own", value: params.own });
    return await tab.evaluate(async (own) => {
      const { token } = await (await fetch("/login", { method: "POST" })).json();
      const { name, exp } = JSON.parse(atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/")));
      const { csrf, lang } = Object.fromEntries(document.cookie.split("; ").map((pair) => pair.split("=")));
      const saved = await fetch("/save?" + new URLSearchParams({ token, lang }), { method: "POST", body: csrf });
      return [name, exp * 1000 > Date.now(), await saved.text(), await (await fetch("/echo")).text() === own];
    }, params.own);`,
};
const VALUES = {
  form: "stored",
  fetch: "stored",
  broken: Array(2).fill([200, true, "TypeError", "error"]),
  signIn: ["Ada", true, "saved", true],
};

Deno.test("sign-ins, uploads and broken connections replay as they happened", async () => {
  using site = await startSite();
  using project = createProject({ ...specFiles(SPECS), "tabspec.json": { baseUrl: site.origin } });
  const writePicture = (last) => Deno.writeFileSync(project.path("picture.bin"), Uint8Array.of(0, 255, 13, 10, last));
  const [own, ownLater] = ["0a1b2c3d4e5f6a7b8c9d", "9f8e7d6c5b4a3f2e1d0c"];
  const assertAllPass = (run) => {
    for (const [name, value] of Object.entries(VALUES)) assertPassed(run.spec(name), value);
    assert.deepEqual(run.record.specs.flatMap(({ error }) => error ?? []), []);
  };

  writePicture(200);
  assertAllPass(await runSpecs(project, ["--record", "recordings", "--param", `own=${own}`]));
  site.stop();
  assertNoLeak([own, ...site.issued], "", [project.path("recordings")]);
  assertAllPass(await runSpecs(project, ["--replay", "recordings", "--param", `own=${ownLater}`]));

  const uploads = ["form", "fetch", "api"].map((name) => `specs/${name}.spec.ts`);
  for (const [last, param] of [[201, "byte=2"], [200, "note=abd"]]) {
    writePicture(last);
    const { record } = await runSpecs(project, [...uploads, "--replay", "recordings", "--param", param]);
    assert.equal(record.specs.length, uploads.length);
    for (const spec of record.specs) assertFailed(spec, /not in the recording/);
  }
});
