import assert from "node:assert/strict";
import { batch } from "../support/batch.ts";
import { assertExit, assertFailed, assertNoStackTrace, assertPassed } from "../support/expect.ts";
import { signalAll, treeOf } from "../support/processes.ts";
import { createProject, specFiles } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { assertGoodManners, lookAt } from "./manners.ts";
import { failure, startProxy } from "./proxy.ts";
import { runOn, startOn, startOwnHost } from "./stage.ts";

/** The request is synchronous, so a click has been counted by the time that it is answered. */
const PAGE =
  `<button onclick="const r = new XMLHttpRequest(); r.open('POST', '/clicked' + location.hash.slice(1), false);
  r.send()">Pay</button>`;
const html = (body) => new Response(body, { headers: { "content-type": "text/html" } });
const isClick = ({ params }) => /"type":"mouseDown"/.test(params.script ?? "");

Deno.test("the cmux driver when things go wrong", async (t) => {
  await using host = await startOwnHost();
  await using server = startServer({ "/": () => html(PAGE) });
  const clicks = (name) => server.requests.filter((path) => path === `/clicked${name}`).length;
  const base = ["--base-url", server.origin];
  const before = await lookAt(host);

  await t.step("in mid-click", async (t) => {
    const faults = {
      "a lost reply fails, and the click is not repeated": {
        fault: (_, forward) => forward().then(() => undefined),
        fails: /reply/,
        count: 1,
      },
      "so does a garbled one": { fault: (_, forward) => forward().then(() => "<html>"), fails: /reply/, count: 1 },
      "a lost request fails": { fault: () => undefined, fails: /reply/, count: 0 },
      "a script that cmux gave up on fails": {
        fault: (request) => failure(request, "js_error", "Timed out waiting for JavaScript result"),
        fails: /Timed out waiting for JavaScript result/,
        count: 0,
      },
    };
    const queue = Object.values(faults).map(({ fault }) => fault);
    await using proxy = startProxy(host, {
      intercept: (request, forward) => isClick(request) && queue.length ? queue.shift()(request, forward) : forward(),
    });
    const specs = batch(Object.fromEntries(
      Object.entries(faults).map(([name, { fails, count }], i) => [name, {
        spec: `await tab.goto("/#${i}"); await tab.click("button");`,
        fails,
        check: () => assert.equal(clicks(i), count),
      }]),
    ));
    using project = createProject(specs.files);
    await specs.report(t, await runOn(proxy, project, base));
    assert.equal(proxy.requests.filter(isClick).length, Object.keys(faults).length);
    assertGoodManners(proxy);
  });

  await t.step("a click whose script is cut off by the navigation that it started passes", async () => {
    const arrived = Promise.withResolvers();
    server.routes["/from"] = () => html(`<a href="/to">Go</a>`);
    server.routes["/to"] = () => html(`<title>There</title><script>fetch("/arrived")</script>`);
    server.routes["/arrived"] = () => (arrived.resolve(), html(""));
    await using proxy = startProxy(host, {
      async intercept(request, forward) {
        if (!isClick(request)) return forward();
        await Promise.all([forward(), arrived.promise]);
        return failure(request, "js_error", "Completion handler for function call is no longer reachable");
      },
    });
    using project = createProject(
      specFiles({ a: `await tab.goto("/from"); await tab.click("a"); return tab.title();` }),
    );
    assertPassed((await runOn(proxy, project, base)).spec("a"), "There");
    assert.equal(proxy.requests.filter(isClick).length, 1);
  });

  await t.step("every kind of request is sent again after overloaded", async () => {
    const turnedAway = new Set();
    await using proxy = startProxy(host, {
      intercept(request, forward) {
        const kind = isClick(request) ? "click" : request.method;
        if (turnedAway.has(kind)) return forward();
        turnedAway.add(kind);
        return failure({}, "overloaded", "Busy", { retryable: true, retry_after_ms: 10 });
      },
    });
    using project = createProject(specFiles({ a: `await tab.goto("/#busy"); await tab.click("button");` }));
    assertPassed((await runOn(proxy, project, base)).spec("a"));
    assert(turnedAway.has("click"));
    assert.equal(clicks("busy"), 1);
    assert.deepEqual(await lookAt(host), before);
  });

  await t.step("a profile is deleted even if the reply to its creation was lost", async () => {
    await using proxy = startProxy(host, {
      intercept: ({ method }, forward) => forward().then((reply) => method.endsWith(".create") ? undefined : reply),
    });
    using project = createProject(specFiles({ a: "return 1;" }));
    assertExit(await startOn(proxy, project).done, 3);
    assert.deepEqual(await lookAt(host), before);
  });

  await t.step("a host that is killed ends the spec and the run", async () => {
    const waiting = Promise.withResolvers();
    server.routes["/waiting"] = () => (waiting.resolve(), new Response(""));
    using project = createProject(specFiles({
      a: `await tab.goto("/"); await tab.evaluate(() => new Promise(() => fetch("/waiting")));`,
      b: "return 1;",
    }));
    await using live = startOn(host, project, base);
    await live.reach(waiting.promise);
    signalAll(treeOf(host.pid));
    const run = await live.finish();
    // Had it not been noticed, the spec would be timedOut.
    assertFailed(run.spec("a"), /cmux/);
    assertExit(run, 3);
    assert.match(run.stderr, /Start cmux/);
    assertNoStackTrace(run.output);
  });
});
