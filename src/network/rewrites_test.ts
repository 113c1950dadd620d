import assert from "node:assert/strict";
import { Emitter } from "../base/emitter.ts";
import { Rewrites } from "./rewrites.ts";

const ORDER = { method: "POST", url: "http://shop.test/order", headers: {} };
const asked = (byte) => ({ ...ORDER, body: new Uint8Array([byte]) });
const seen = (byte) => ({ ...ORDER, requestBody: Promise.resolve({ bytes: new Uint8Array([byte]) }) });

function setUp() {
  const rewrites = new Rewrites(new Emitter());
  const heard = [];
  rewrites.events.on("response", (exchange) => heard.push(exchange));
  return { rewrites, heard };
}

Deno.test("a rewritten request is reported once as it was sent, and the page's own as the route's", async () => {
  const { rewrites, heard } = setUp();
  rewrites.add(asked(1), { method: "PUT", body: new Uint8Array([9]) });
  const [first, second] = [seen(1), seen(1)];
  await rewrites.onResponse(first);
  await rewrites.onResponse(second);
  assert.deepEqual(heard.map(({ method, answeredBy }) => [method, answeredBy]), [["PUT", undefined]]);
  assert.deepEqual(await heard[0].requestBody, { bytes: new Uint8Array([9]) });
  assert.deepEqual([first.answeredBy, second.answeredBy], ["route", undefined]);
});

Deno.test("like requests that are answered out of order are told apart by their bodies", async () => {
  const { rewrites, heard } = setUp();
  rewrites.add(asked(1), { url: "http://shop.test/one" });
  rewrites.add(asked(2), { url: "http://shop.test/two" });
  await rewrites.onResponse(seen(2));
  await rewrites.onResponse(seen(1));
  assert.deepEqual(heard.map(({ url }) => url), ["http://shop.test/two", "http://shop.test/one"]);
});

Deno.test("a change of headers alone is no rewrite", async () => {
  const { rewrites, heard } = setUp();
  rewrites.add(asked(1), { headers: { "x-test": "1" } });
  await rewrites.onResponse(seen(1));
  assert.deepEqual(heard, []);
});
