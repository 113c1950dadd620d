import assert from "node:assert/strict";
import { keyOf, keyText } from "./request_key.ts";

const FORM = "application/x-www-form-urlencoded";
const multipart = (boundary, value) => ({
  contentType: `multipart/form-data; boundary=${boundary}`,
  body: `--${boundary}\r\nContent-Disposition: form-data; name="a"\r\n\r\n${value}\r\n--${boundary}--`,
});

function textOf({ method = "POST", path = "/", contentType = "", body }, ignored) {
  const bytes = typeof body === "string" ? new TextEncoder().encode(body) : body;
  const request = { method, url: `http://shop.test${path}`, contentType, body: bytes };
  return keyText(keyOf(request, { params: [], fields: [], ...ignored }));
}

/** Two requests, and what is ignored. */
const SAME = {
  "parameters in another order or spelling": [{ path: "/?a=x+y&b=2" }, { path: "/?b=2&a=x%20y#top" }],
  "a method in another case": [{ method: "patch" }, { method: "PATCH" }],
  "an empty body and none": [{ body: "" }, {}],
  "JSON in another layout, under any type": [{ body: '{"a":1,"b":[2]}' }, { body: ' { "b": [2.0], "a": 1 }' }],
  "form fields in another order": [{ contentType: FORM, body: "a=1&b=2" }, { contentType: FORM, body: "b=2&a=1" }],
  "another multipart boundary": [multipart("----AbC", 1), multipart("----xYz", 1)],
  "an ignored parameter": [{ path: "/?t=1&a=1" }, { path: "/?a=1" }, { params: ["t"] }],
  "an ignored form field": [{ contentType: FORM, body: "t=1" }, { contentType: FORM, body: "t=2" }, { fields: ["t"] }],
  "an ignored name at any depth": [{ body: '{"a":{"t":1}}' }, { body: '{"a":{"t":2}}' }, { fields: ["t"] }],
  "an ignored path through a list": [{ body: '{"a":[{"t":1}]}' }, { body: '{"a":[{}]}' }, { fields: ["a.t"] }],
};

const DIFFERENT = {
  "repeated parameters in another order": [{ path: "/?a=1&a=2" }, { path: "/?a=2&a=1" }],
  "a closing slash": [{ path: "/a" }, { path: "/a/" }],
  "a list in another order": [{ body: "[1,2]" }, { body: "[2,1]" }],
  "ids too long for a number": [{ body: "[9007199254740992]" }, { body: "[9007199254740993]" }],
  "numbers too large for a number": [{ body: "[1e999]" }, { body: "[2e999]" }],
  "text that only begins like JSON": [{ body: "{a}" }, { body: "{b}" }],
  "bytes that are not text": [{ body: new Uint8Array([0xff, 0]) }, { body: new Uint8Array([0xfe, 0]) }],
  "a multipart value": [multipart("----AbC", 1), multipart("----AbC", 2)],
  "an ignored path elsewhere": [{ body: '{"b":{"a":{"t":1}}}' }, { body: '{"b":{"a":{"t":2}}}' }, { fields: ["a.t"] }],
};

for (const [name, [one, other, ignored]] of Object.entries(SAME)) {
  Deno.test(`the same request: ${name}`, () => assert.equal(textOf(one, ignored), textOf(other, ignored)));
}

for (const [name, [one, other, ignored]] of Object.entries(DIFFERENT)) {
  Deno.test(`another request: ${name}`, () => assert.notEqual(textOf(one, ignored), textOf(other, ignored)));
}
