import assert from "node:assert/strict";
import { Routes } from "../browser/routes.ts";
import { TrafficControl } from "./traffic_control.ts";

function setUp(decisions, options = {}) {
  const [routes, seen, failures, notes] = [new Routes(), [], [], []];
  for (const { times = Infinity, decide } of decisions.toReversed()) {
    routes.add({
      owner: "tab",
      matches: () => true,
      timesLeft: times,
      decide: (request) => (seen.push(request.url), Promise.try(decide)),
    });
  }
  const control = new TrafficControl({
    fail: ({ message }) => failures.push(message),
    note: (text) => notes.push(text),
    ...options,
  });
  const ask = (url, more) =>
    control.interceptorFor(routes)({ method: "GET", url, type: "fetch", headers: {}, ...more });
  return { ask, seen, failures, notes };
}

const stub = () => ({ kind: "fulfill", by: "route", reply: { status: 201, headers: {}, body: new Uint8Array() } });

Deno.test("a fallback hands its changes to the next route, and a continue ends the asking", async () => {
  const { ask, seen } = setUp([
    { decide: () => ({ kind: "fallback", changes: { url: "http://a/2" } }) },
    { decide: () => ({ kind: "continue", changes: { method: "PUT" } }) },
    { decide: stub },
  ]);
  assert.deepEqual(await ask("http://a/1"), { kind: "continue", changes: { url: "http://a/2", method: "PUT" } });
  assert.deepEqual(seen, ["http://a/1", "http://a/2"]);
});

Deno.test("a preflight uses up none of a route's times, and a stub can be read from another origin", async () => {
  const { ask } = setUp([{ times: 1, decide: stub }]);
  const headers = { origin: "http://b" };
  const preflight = await ask("http://a/", {
    method: "OPTIONS",
    headers: { ...headers, "access-control-request-method": "PUT" },
  });
  const [first, second] = [await ask("http://a/", { headers }), await ask("http://a/")];
  assert.deepEqual([preflight.reply.status, first.reply.status, second.kind], [204, 201, "continue"]);
  assert.equal(first.reply.headers["access-control-allow-origin"], "http://b");
});

Deno.test("a route cannot send a request on to a host that is not allowed", async () => {
  const { ask, notes } = setUp([{ decide: () => ({ kind: "continue", changes: { url: "http://other/" } }) }], {
    allowedHosts: ["a"],
  });
  assert.deepEqual(await ask("http://a/"), { kind: "abort", by: "allowHosts", code: "blockedbyclient" });
  assert.match(notes[0], /^Connections to other:80 were blocked/);
});

Deno.test("a handler that throws fails the spec, and its request is aborted", async () => {
  const { ask, failures } = setUp([{ decide: () => assert.fail("broken") }]);
  assert.deepEqual([(await ask("http://a/")).kind, failures], ["abort", ["broken"]]);
});
