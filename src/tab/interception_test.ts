import assert from "node:assert/strict";
import { headerPairs, joinHeaders, redirectOf } from "./interception.ts";

const POST = {
  method: "POST",
  url: "http://shop.test/cart/pay",
  type: "fetch",
  headers: { authorization: "Bearer a", cookie: "id=1", accept: "*/*" },
  body: new Uint8Array([1]),
};
const follow = (status, location, request = POST) => redirectOf(request, { status, headers: { location } });

Deno.test("a redirect keeps the method and body only where a browser would", () => {
  const after = (method, status) => {
    const next = follow(status, "done", { ...POST, method });
    return `${next.method}${next.body ? " with body" : ""}`;
  };
  assert.deepEqual([301, 302, 303].map((status) => after("POST", status)), ["GET", "GET", "GET"]);
  assert.deepEqual([307, 308].map((status) => after("POST", status)), ["POST with body", "POST with body"]);
  assert.deepEqual([after("PUT", 302), after("PUT", 303)], ["PUT with body", "GET"]);
  assert.deepEqual(
    [follow(201, "/a"), follow(304, "/a"), follow(302), follow(302, "http://")],
    Array(4).fill(undefined),
  );
});

Deno.test("credentials do not follow a redirect to another origin", () => {
  assert.deepEqual(follow(307, "done"), { ...POST, url: "http://shop.test/cart/done" });
  assert.deepEqual(follow(307, "http://shop.test:81/").headers, { accept: "*/*" });
});

Deno.test("a repeated header keeps its values apart, commas and all", () => {
  const joined = joinHeaders([["Set-Cookie", "a=1, 2"], ["set-cookie", "b=3"], ["Constructor", "c"]]);
  assert.deepEqual(headerPairs(joined), [["set-cookie", "a=1, 2"], ["set-cookie", "b=3"], ["constructor", "c"]]);
});
