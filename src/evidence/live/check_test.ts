import assert from "node:assert/strict";
import { identify } from "../../base/digest.ts";
import { askerFor } from "../../config/live_asker.ts";
import { withoutCredentials } from "../redaction/headers.ts";
import { responseRecord, specRecord } from "../testing.ts";
import { askAgain } from "./check.ts";
import { planLiveCheck } from "./plan.ts";

const blobs = new Map();
const readBlob = (digest) => Promise.resolve(blobs.get(digest));

/** A server whose `answers` are `[body, headers, status]` by path, or functions of the request that give that. */
function serve(answers, settings = {}) {
  const seen = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const path = request.url.replace(/^.*?\d\//, "/");
    seen.push(`${request.method} ${path}`);
    const [body, headers, status] = answers[path]?.call?.(null, request) ?? answers[path] ?? ["", {}, 404];
    return new Response(new TextEncoder().encode(body), { headers, status });
  });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  const asker = askerFor({ actionTimeout: 5000, secrets: [], redact: true, ...settings }, new AbortController().signal);
  const got = (path, text, { headers = {}, sent = {}, ...fields } = {}) => {
    const bytes = new TextEncoder().encode(text);
    blobs.set(identify(bytes).digest, bytes);
    return responseRecord(origin + path, {
      body: identify(bytes),
      headers: withoutCredentials(headers),
      requestHeaders: withoutCredentials({ accept: "*/*", ...sent }),
      ...fields,
    });
  };
  const check = async (responses, { volatile, code, ...fields } = {}) => {
    const spec = specRecord("a", {
      responses,
      context: { placeholders: {}, params: {}, settings: { volatile } },
      ...fields,
    });
    const plan = planLiveCheck(spec, code);
    const answers = await askAgain({ spec, plan, readBlob, code }, asker);
    const differences = answers.flatMap(({ difference }) => difference ?? []);
    const short = (text) => text.replaceAll(origin, "");
    return {
      plan,
      answers,
      differences,
      said: differences.map(({ message }) => short(message)),
      gaps: plan.gaps.map(({ why }) => short(why)),
    };
  };
  return { origin, seen, got, check, [Symbol.asyncDispose]: () => server.shutdown() };
}

Deno.test("a status, a header or a body that differs is named, and no redirect is followed", async () => {
  await using app = serve({
    "/same": ["a", { etag: "2", "x-request-id": "2" }],
    "/status": ["a", {}, 500],
    "/header": ["a", { "x-total": "2" }],
    "/body": ["b"],
    "/moved": ["", { location: "/new" }, 302],
  });
  const same = app.got("/same", "a", { headers: { etag: "1", "x-request-id": "1" } });
  const { said, answers, differences } = await app.check([
    same,
    app.got("/status", "a"),
    app.got("/header", "a", { headers: { "x-total": "1" } }),
    app.got("/body", "a"),
    app.got("/moved", "", { status: 302, headers: { location: "/old" }, body: { missing: "redirect", reason: "" } }),
  ]);
  assert.deepEqual(said, [
    "GET /status now answers 500, not 200",
    'GET /header now has the header x-total as "2", not "1"',
    "GET /body has changed",
    'GET /moved now has the header location as "/new", not "/old"',
  ]);
  assert(!app.seen.includes("GET /new"));
  assert.equal(new TextDecoder().decode(differences[2].fresh.body), "b");
  assert.equal(await answers[3].askAt(`${app.origin}/same`), undefined);
  assert.equal((await answers[3].askAt("http://localhost:1/same")).what, "has moved to another server");
  assert.match((await app.check([same], { code: "response.headers().etag" })).said[0], /header etag/);
});

Deno.test("each distinct request is asked once, and an asset once for all pages unless it varies", async () => {
  await using app = serve({ "/data": ["a"], "/app.js": ["a"], "/own.js": ["a", { vary: "Referer" }] });
  const from = (referer) => [
    app.got("/data", "a"),
    app.got("/data", "a"),
    app.got("/app.js", "a", { type: "script", sent: { referer } }),
    app.got("/own.js", "a", { type: "script", sent: { referer }, headers: { vary: "Referer" } }),
  ];
  const results = await Promise.all([app.check(from("/one")), app.check(from("/two"))]);
  assert.deepEqual(results.flatMap(({ said }) => said), []);
  assert.deepEqual(app.seen.sort(), ["GET /app.js", "GET /data", "GET /own.js", "GET /own.js"]);
});

Deno.test("a request gets the cookies and tokens that today's earlier answers give", async () => {
  await using app = serve({
    "/": ['<meta content="token-22222222"><script src="./app-b2.js">', { "set-cookie": "id=today; HttpOnly" }],
    "/me": ({ headers }) => [`${headers.get("cookie") === "id=today"} ${headers.get("x-token") === "token-22222222"}`],
    "/app-a1.js": ["old code"],
    "/app-b2.js": ["new code"],
  });
  const { said, gaps, plan } = await app.check([
    app.got("/", '<meta content="token-11111111"><script src="./app-a1.js">', {
      type: "document",
      headers: { "set-cookie": "id=yesterday; HttpOnly" },
    }),
    app.got("/me", "true true", { sent: { cookie: "id=yesterday", "x-token": "token-11111111" } }),
    app.got("/app-a1.js", "old code", { type: "script" }),
  ], { volatile: ["token-\\d+", "app-\\w+\\.js"] });
  assert.deepEqual([said, gaps], [["GET /app-b2.js has changed"], []]);
  assert.doesNotMatch(JSON.stringify(plan), /yesterday/);
});

Deno.test("a cookie's terms count, and so does its value where a page can read it", async () => {
  await using app = serve({ "/": ["", { "set-cookie": "theme=dark" }] });
  const after = async (cookie, options) =>
    (await app.check([app.got("/", "", { headers: { "set-cookie": cookie } })], options)).said;
  assert.deepEqual(await after("theme=dark"), []);
  assert.deepEqual(await after("theme=light"), ["GET / now sets the cookie theme to another value"]);
  assert.deepEqual(await after("theme=light", { volatile: ["theme=\\w+"] }), []);
  assert.deepEqual(await after("theme=dark; Path=/a"), ["GET / now sets other cookies"]);
});

Deno.test("what cannot be asked as it was is a gap, and is never sent", async () => {
  await using app = serve({ "/poll": ["a"], "/app.js": ["b"], "/private.js": ["", {}, 401] });
  const cut = { status: 0, body: { missing: "incomplete", reason: "" } };
  const { said, gaps } = await app.check([
    app.got("/beacon", "", { method: "POST", type: "ping" }),
    app.got("/poll", "a"),
    app.got("/poll", "", cut),
    app.got("/slow", "", cut),
    app.got("/lost", "", { body: { missing: "lost", reason: "" } }),
    app.got("/events", "", { type: "eventsource" }),
    app.got("/offline", "", { fromServiceWorker: true }),
    app.got("/bearer", "", { sent: { authorization: "Bearer abc" } }),
    app.got("/mine", "", { sent: { cookie: "own=9f86d081884c" } }),
    app.got("/login", "", { method: "POST", headers: { "set-cookie": "id=1" } }),
    app.got("/account", "", { sent: { cookie: "id=1" } }),
    app.got("/app.js", "a", { type: "script", sent: { cookie: "id=1" } }),
    app.got("/private.js", "a", { type: "script", sent: { cookie: "id=1" } }),
  ], { unrecorded: ["ws://localhost:1/"] });
  assert.deepEqual(gaps, [
    "it sent POST /beacon",
    "it has no whole answer to GET /slow",
    "it has no whole answer to GET /lost",
    "it listened to the event stream /events",
    "a service worker answered GET /offline",
    "GET /bearer had a credential, which no safe request gives",
    "GET /mine had the cookie own, which no safe request gives",
    "it sent POST /login",
    "GET /account followed a write",
    "GET /app.js followed a write",
    "GET /private.js followed a write",
    "it opened a WebSocket to ws://localhost:1/",
  ]);
  assert.deepEqual([said, app.seen.sort()], [["GET /app.js has changed"], [
    "GET /app.js",
    "GET /poll",
    "GET /private.js",
  ]]);
});

Deno.test("a preference that a page set is sent again, and an asset that was cut off is not asked for", async () => {
  await using app = serve({ "/": ["a"] });
  const { plan, gaps } = await app.check([
    app.got("/", "a", { sent: { cookie: "theme=dark" } }),
    app.got("/late.js", "", { type: "script", status: 0, body: { missing: "failed", reason: "net::ERR_ABORTED" } }),
  ]);
  assert.deepEqual([gaps, plan.questions.map(({ preferences }) => preferences)], [[], [["theme=dark"]]]);
});

Deno.test("a host outside allowHosts is not asked", async () => {
  await using app = serve({ "/": ["a"] }, { allowHosts: ["localhost"] });
  const { said } = await app.check([app.got("/", "a")]);
  assert.deepEqual([said, app.seen], [["GET / gets no answer (its host is not among allowHosts)"], []]);
});
