import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import { identify } from "../../base/digest.ts";
import type { SpecRecord } from "../../evidence/record.ts";
import { Redactor } from "../../evidence/redaction/redactor.ts";
import { readHar } from "./read_har.ts";
import { Replayer } from "./replayer.ts";
import { writeHar } from "./write_har.ts";

const BASE = "http://shop.test/";
const ignored = { params: [], fields: [] };
const encode = (text: string) => new TextEncoder().encode(text);
const segment = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
const claimsOf = (jwt: string) => JSON.parse(Buffer.from(jwt.split(".")[1]!, "base64url").toString());
const random = () => `a1b2c3${randomBytes(18).toString("base64")}`;

interface Said {
  path: string;
  sent?: string;
  asked?: Record<string, string>;
  headers?: Record<string, string>;
  body?: string;
}

function record(said: Said[], redactor = new Redactor()): Promise<string> {
  const blobs = new Map<string, Uint8Array>();
  const put = (bytes: Uint8Array) => (blobs.set(identify(bytes).digest, bytes), identify(bytes));
  const responses = said.map(({ path, sent, asked = {}, headers = {}, body = "" }) => ({
    method: sent === undefined ? "GET" : "POST",
    url: BASE + path,
    type: "fetch",
    requestHeaders: redactor.requestHeaders(asked),
    requestBody: sent === undefined ? undefined : put(redactor.requestBody(encode(sent))),
    status: 200,
    statusText: "",
    headers: redactor.responseHeaders(headers),
    body: put(redactor.body(encode(body))),
  }));
  const readBlob = (digest: string) => Promise.resolve(blobs.get(digest)!);
  return writeHar({ id: "a", baseUrl: BASE, responses } as SpecRecord, { baseUrl: BASE, ignored, readBlob });
}

function replay(har: string, secrets = new Redactor()) {
  const recording = readHar("a.har", encode(har), () => new Uint8Array());
  const replayer = new Replayer(recording, { name: "a.har", ignored, recordedBase: BASE, liveBase: BASE, secrets });
  return ({ path, sent, asked = {} }: Said) => {
    const [method, body] = sent === undefined ? ["GET"] : ["POST", encode(sent)];
    const answer = replayer.answer({ method, url: BASE + path, type: "fetch", headers: asked, body });
    assert(answer?.kind === "fulfill");
    return { headers: answer.reply.headers, text: new TextDecoder().decode(answer.reply.body) };
  };
}

/** Records twice, with new tokens each time. */
async function recordSteadily(traffic: (token: string, other: string) => Said[]): Promise<string> {
  const tokens = [random(), random()] as const;
  const har = await record(traffic(...tokens));
  assert.doesNotMatch(har, /a1b2c3/);
  assert.equal(await record(traffic(random(), random())), har);
  return har;
}

Deno.test("a sign-in's tokens go from wherever they recur, and the page's use of the stand-ins replays", async () => {
  const use = (token: string): Said => ({
    path: `me?t=${encodeURIComponent(token)}`,
    sent: JSON.stringify({ token, wrapped: btoa(`me:${token}`) }),
    asked: { authorization: `Bearer ${token}` },
    headers: { "x-for": token },
    body: "hello",
  });
  const har = await recordSteadily((token, other) => [
    {
      path: "login",
      sent: "",
      headers: { etag: token.slice(-9) },
      body: JSON.stringify({ data: { accessToken: token, session: { id: other } } }).replaceAll("/", "\\/"),
    },
    use(token),
  ]);
  const ask = replay(har);
  assert.equal(ask(use(JSON.parse(ask({ path: "login", sent: "" }).text).data.accessToken)).text, "hello");
});

Deno.test("tokens are found in forms, redirects, headers and pages", async () => {
  await recordSteadily((token, other) => [
    { path: "a", sent: "", body: `${new URLSearchParams({ access_token: token })}` },
    { path: "b", headers: { location: `/#id_token=${encodeURIComponent(other)}` } },
  ]);
  await recordSteadily((token, other) => [
    { path: "a", headers: { "x-auth-token": token }, body: `<input value="${other}" type=hidden name="_csrf">` },
  ]);
  await recordSteadily((token) => [{ path: "a", body: `<script>start({ sessionKey: '${token}' })</script>` }]);
});

Deno.test("a cookie that is echoed, whole or in part, has one stand-in, and a setting stays", async () => {
  const prose = "<html lang=en> then solarized for administrator in Europe/Berlin, required";
  const har = await recordSteadily((token, other) => [
    {
      path: "",
      headers: {
        "set-cookie": [
          `XSRF-TOKEN=${encodeURIComponent(token)}; Path=/`,
          `state=${other.replace(/\W/g, "")}%7C${random().replace(/\W/g, "")}`,
          `sid=${random()}; HttpOnly`,
          "lang=en\ntheme=solarized\nuser=administrator\ntz=Europe/Berlin\nauth=yes",
        ].join("\n"),
      },
      body: `${prose} [${other.replace(/\W/g, "")}]`,
    },
    { path: "save", sent: `x=${encodeURIComponent(token)}`, body: '{"token":"required"}' },
  ]);
  const ask = replay(har);
  const { headers, text } = ask({ path: "" });
  const cookies = Object.fromEntries(headers["set-cookie"]!.split("\n").map((line) => line.split(/[=;]/)));
  assert.equal(text, `${prose} [${cookies.state.split("%7C")[0]}]`);
  assert.deepEqual([cookies.sid, cookies.lang, cookies.auth], ["__redacted__", "en", "__redacted__"]);
  assert.equal(ask({ path: "save", sent: `x=${cookies["XSRF-TOKEN"]}` }).text, '{"token":"required"}');
});

Deno.test("what a page shows is not taken for a token", async () => {
  const body = JSON.stringify({
    key: "PROJ-1234",
    authorId: "u1a2b3c4d5",
    nextPageToken: "c1d2e3f4a5",
    talks: [{ sessionId: "s1a2b3c4d5" }],
    token_type: "oauth2-bearer",
  });
  assert.equal(replay(await record([{ path: "a", sent: "", body }]))({ path: "a", sent: "" }).text, body);
  await recordSteadily((key) => [{ path: "login", sent: "", body: JSON.stringify({ key }) }]);
});

Deno.test("a JWT keeps its claims and is valid at each replay, whose record does not show when that was", async () => {
  let now = Math.floor(Date.now() / 1000);
  const har = await recordSteadily((jti, signature) => {
    const claims = { name: "Zoë", jti, iat: ++now, exp: now + 60 };
    const jwt = `${segment({ alg: "HS256" })}.${segment(claims)}.${signature.replace(/\W/g, "-")}`;
    return [{ path: "login", sent: "", body: JSON.stringify({ result: jwt }) }, { path: `me?t=${jwt}`, body: "me" }];
  });
  const redactor = new Redactor();
  const ask = replay(har, redactor);
  const jwt = JSON.parse(ask({ path: "login", sent: "" }).text).result;
  const { name, iat, exp } = claimsOf(jwt);
  assert.deepEqual([name, exp - iat, iat <= Date.now() / 1000, exp > Date.now() / 1000], ["Zoë", 86_400, true, true]);
  assert.equal(ask({ path: `me?t=${jwt}` }).text, "me");
  assert.match(redactor.text(jwt), /^\w+\.__redacted\.made-up-1__\.__redacted-token-signature-1__$/);
});

Deno.test("a JWT that holds a secret loses its signature, and gets the secret back", async () => {
  const hiding = () => new Redactor(new Map([["USER", "alice@shop.test"]]));
  const jwt = `${segment({ alg: "HS256" })}.${segment({ sub: "alice@shop.test" })}.a1b2c3d4e5f6a7b8c9d0`;
  const har = await record([{ path: "login", sent: "", body: JSON.stringify({ token: jwt }) }], hiding());
  assert.doesNotMatch(har, /a1b2c3/);
  const { token } = JSON.parse(replay(har, hiding())({ path: "login", sent: "" }).text);
  assert.deepEqual(claimsOf(token), { sub: "alice@shop.test" });
});

Deno.test("a token that the spec came with is replayed with the value that it has then", async () => {
  const traffic = (token: string, cookie: string): Said[] => [
    { path: `start?t=${encodeURIComponent(token)}`, body: "started" },
    { path: "me", asked: { authorization: `Bearer ${token}`, cookie: `lang=en; sid=${cookie}` }, body: cookie },
    { path: "save", sent: JSON.stringify({ cookie }), body: token },
  ];
  const ask = replay(await recordSteadily(traffic));
  for (const said of traffic(random(), random())) assert.equal(ask(said).text, said.body);
  assert.throws(() => ask({ path: "start?t=another1token" }), { name: "ReplayMissError" });
});
