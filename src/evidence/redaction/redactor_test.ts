import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fc from "fast-check";
import { withoutTags } from "./placeholders.ts";
import { Redactor } from "./redactor.ts";

const MARK = "__redacted.KEY__";
const PASSWORD = "__redacted.typed-password__";
const SEEDED = { seed: 5, numRuns: 40 };

const hiding = (value: string) => new Redactor(new Map([["KEY", value]]));
const bytes = (text: string) => new Uint8Array(Buffer.from(text));
const text = (data: Uint8Array) => Buffer.from(data).toString();
const base64 = (value: string) => Buffer.from(value).toString("base64");

function typed(password: string, ...names: string[]): Redactor {
  const redactor = new Redactor();
  redactor.notePassword(password, names);
  return redactor;
}

const secrets = fc.string({ unit: fc.constantFrom(..."abXY019 +/=&%\"'<>\\\n?#é€😀_-"), minLength: 6, maxLength: 30 })
  .map((middle) => `k${middle}z`);

const WRITINGS: Record<string, (value: string) => string> = {
  "raw": (value) => `(${value})`,
  "JSON": (value) => JSON.stringify({ value }),
  "JSON in JSON": (value) => JSON.stringify([JSON.stringify({ value })]),
  "\\u escapes": (value) =>
    JSON.stringify(value).replace(/[^\0-~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`),
  "a URL": (value) => `/a?b=${encodeURIComponent(value)}&c`,
  "lower-case hex": (value) => encodeURIComponent(value).replace(/%../g, (code) => code.toLowerCase()),
  "a form": (value) => `${new URLSearchParams({ a: value, b: "1" })}`,
  "HTML": (value) => `<p>${value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</p>`,
  "base64": base64,
  "base64 after one byte": (value) => `Basic ${base64(`:${value}`)}`,
  "base64 after two bytes, with more": (value) => `"${base64(`user:${value}, and more`)}"`,
  "base64url of JSON": (value) => `e30.${Buffer.from(JSON.stringify({ value })).toString("base64url")}.c2ln`,
  "base64 in a URL": (value) => `?a=${encodeURIComponent(base64(`u:${value}!`))}&b`,
};

for (const [name, write] of Object.entries(WRITINGS)) {
  Deno.test(`a secret in ${name} leaves the same text whatever it was, and can be put back`, () => {
    const usual = text(hiding("ordinary").requestBody(bytes(write("ordinary"))));
    assert.match(usual, /__redacted\.KEY__/);
    fc.assert(
      fc.property(secrets, (value) => {
        const redactor = hiding(value);
        assert.equal(redactor.text(write(value)), usual);
        const recorded = redactor.body(bytes(write(value)));
        assert.equal(withoutTags(text(recorded)), usual);
        assert.equal(text(redactor.restore(recorded)), write(value));
      }),
      SEEDED,
    );
  });
}

Deno.test("a recording is restored with the value of today, in the encoding of then", () => {
  const write = (value: string) =>
    JSON.stringify({ value, basic: base64(`me:${value}`), next: encodeURIComponent(value) });
  const recorded = hiding('old "key"').body(bytes(write('old "key"')));
  assert.equal(text(hiding('a "newer" key').restore(recorded)), write('a "newer" key'));
});

Deno.test("a secret that is a JSON number leaves JSON, and comes back as a number", () => {
  const redactor = hiding("80412345");
  const json = '{"pin":80412345,"text":"80412345"}';
  assert.deepEqual(JSON.parse(text(redactor.requestBody(bytes(json)))), { pin: MARK, text: MARK });
  assert.equal(text(redactor.restore(redactor.body(bytes(json)))), json);
});

Deno.test("a URL that is all secret still parses", () => {
  const url = "https://hooks.example/T0/B1";
  assert.equal(new URL(hiding(url).requestUrl(`${url}?a=1`)).search, "?a=1");
});

Deno.test("binary data keeps its other bytes, also in UTF-16", () => {
  const redactor = hiding("tøken-123");
  for (const encoding of ["utf8", "latin1", "utf16le"] as const) {
    const body = new Uint8Array([0xff, 0, ...Buffer.from("tøken-123", encoding), 0xfe]);
    assert.match(Buffer.from(redactor.body(body)).toString("latin1"), /^\xff\0__redacted[-\w]*\.KEY__\xfe$/);
    assert.deepEqual(redactor.restore(redactor.body(body)), body);
  }
});

Deno.test("what is left of a secret that was cut goes too", () => {
  const redactor = hiding("sk-live/0123456789abcdef");
  assert.equal(redactor.text("key sk-live%2…"), `key ${MARK}…`);
  assert.equal(redactor.prose('"sk-liv"... is not JSON'), `"${MARK}"... is not JSON`);
  assert.equal(redactor.prose("| 456789abcdef);"), `| ${MARK});`);
  assert.equal(withoutTags(text(redactor.body(bytes("key sk-live/01"), { isPartial: true }))), `key ${MARK}`);
  assert.equal(redactor.text("sk-live keys"), "sk-live keys");
});

Deno.test("a long key is found with other line ends, on one line, and in wrapped base64", () => {
  const key = Array.from({ length: 200 }, (_, line) => base64(`line ${line} of a long private key`)).join("\n");
  const redactor = hiding(`${key}\n`);
  for (const end of ["\r\n", " ", "", "\\n"]) assert.equal(redactor.text(key.replaceAll("\n", end)), MARK);
  assert.equal(redactor.text(base64(key).replace(/.{76}(?=.{8})/g, "$&\r\n")), MARK);
});

Deno.test("redacting twice changes nothing more", () => {
  const redactor = hiding("redacted");
  assert.equal(redactor.prose(redactor.text("a redacted b")), `a ${MARK} b`);
});

Deno.test("with nothing to hide, bytes are not even copied", () => {
  const body = bytes("anything");
  assert.equal(new Redactor().requestBody(body), body);
  assert.equal(typed("anything-1").body(body), body);
});

Deno.test("a common password goes only where it is a field's whole value", () => {
  const sent = (redactor: Redactor, body: string) => text(redactor.requestBody(bytes(body)));
  assert.equal(
    sent(typed("password"), "grant_type=password&password=password"),
    `grant_type=password&password=${PASSWORD}`,
  );
  assert.equal(sent(typed("a", "key"), '{"a":"a","key":"a"}'), `{"a":"a","key":"${PASSWORD}"}`);
  assert.equal(sent(typed("letmein"), '["ada","letmein"]'), `["ada","${PASSWORD}"]`);
  assert.equal(sent(typed("a"), '; name="pw"\r\n\r\na\r\n--b'), `; name="pw"\r\n\r\n${PASSWORD}\r\n--b`);
  assert.equal(typed("a").requestUrl("http://a/a?q=a&pwd=a"), `http://a/a?q=a&pwd=${PASSWORD}`);
  assert.equal(typed("password").prose("Forgot your password?"), "Forgot your password?");
});

Deno.test("credential headers keep schemes, names and attributes", () => {
  const expires = "Expires=Wed, 21 Oct 2037 07:28:00 GMT";
  const headers = { "authorization": "Bearer abc", "cookie": "a=1; b=x=y", "accept": "*/*" };
  assert.deepEqual(new Redactor().requestHeaders(headers), {
    "authorization": "Bearer __redacted__",
    "cookie": "a=__redacted__; b=__redacted__",
    "accept": "*/*",
  });
  assert.deepEqual(new Redactor().responseHeaders({ "set-cookie": `a=1; ${expires}, b=2; HttpOnly\nc=; Max-Age=0` }), {
    "set-cookie": `a=__redacted__; ${expires}, b=__redacted__; HttpOnly\nc=; Max-Age=0`,
  });
  assert.deepEqual(new Redactor(new Map(), false).requestHeaders(headers), headers);
});
