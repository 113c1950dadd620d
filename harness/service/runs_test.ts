import assert from "node:assert/strict";
import { request } from "node:http";
import { assertNoLeak } from "../secrets/leaks.ts";
import { assertLike, eventually, having } from "../support/expect.ts";
import { createProject, link, specFiles } from "../support/project.ts";
import { startGates } from "./gate.ts";
import { startService } from "./server.ts";

const KEY = "Zq7-walnut-Kx93-harbour";

Deno.test("runs over HTTP", async ({ step }) => {
  using project = createProject({
    ...specFiles({
      greet: `display("hello"); await tab.screenshot({ silent: true }); return params.who;`,
      module: `import { test } from "tabspec";
        test("one", () => console.log("from one"));
        test("two", () => { test.setTimeout(1); return new Promise(() => {}); });`,
    }),
    "tabspec.json": { permissions: { env: ["TABSPEC_*"] } },
    "../outside/x.spec.ts": "return 1",
    "specs/linked.spec.ts": link("../../outside/x.spec.ts"),
    ".hidden/x.spec.ts": "return 1",
    "notes.txt": "",
  });
  await using site = startGates();
  const limits = ["--workers", "2", "--max-queue", "1", "--max-tabs", "1", "--secret", "KEY"];
  await using service = await startService(project, [...site.args, ...limits], { env: { KEY } });
  const { call, get, start, ended, run } = service;
  const refused = async (status, pattern, ...request) =>
    assertLike(await call(...request), having({ status, body: having({ error: pattern }) }));

  await step("all of /api/ needs the token, and every request our Host", async () => {
    for (const path of ["/api/runs", "/%61pi/runs", "/api/threads/t", "/api/events", "/api/unknown"]) {
      for (const token of [null, "wrong", `${service.token}x`]) {
        await refused(401, /token/, "GET", path, undefined, { token });
      }
    }
    await refused(401, /no token/, "POST", "/api/runs", { code: "1" }, { token: null });
    const statusFor = (host) =>
      new Promise((resolve, reject) => {
        const headers = { host, authorization: `Bearer ${service.token}` };
        request(`${service.origin}/api/runs`, { headers, agent: false }, (response) => {
          response.resume().on("end", () => resolve(response.statusCode));
        }).on("error", reject).end();
      });
    const { port } = new URL(service.origin);
    assert.deepEqual([await statusFor(`shop.test:${port}`), await statusFor(`localhost:${port}`)], [403, 200]);
  });

  await step("bad requests are refused with their cause, and start nothing", async () => {
    const bodies = [
      ["{", /not JSON/],
      [{}, /either code or spec/],
      [{ code: "1", spec: "specs/greet.spec.ts" }, /either code or spec/],
      [{ code: "1", retries: 2 }, /retries/],
      [{ code: "1", params: [] }, /params/],
      [{ code: "1", thread: "../x" }, /thread/],
      [{ spec: "specs/greet.spec.ts", tab: "a" }, /fresh tab/],
      [{ spec: "../outside/x.spec.ts" }, /outside the workspace/],
      [{ spec: "specs/linked.spec.ts" }, /outside the workspace/],
      [{ spec: ".hidden/x.spec.ts" }, /dot files/],
      [{ spec: "specs" }, /no such file/],
      [{ spec: "-" }, /no such file/],
      [{ spec: "a\0b" }, /NUL/],
      [{ spec: "notes.txt" }, /a spec is a \.ts/],
    ];
    for (const [body, pattern] of bodies) await refused(400, pattern, "POST", "/api/runs", body);
    await refused(400, /malformed/, "GET", "/api/runs/%E0%A4%A");
    await refused(400, /not an id/, "GET", "/api/runs/..%2Flock");
    for (const method of ["GET", "DELETE"]) await refused(404, /no run/, method, "/api/runs/unknown");
    await refused(404, /no run/, "GET", "/api/runs/unknown/events");
    await refused(405, /Cannot PUT/, "PUT", "/api/runs", "{}");
    await refused(413, /over the limit/, "POST", "/api/runs", { code: "1".repeat(2 << 20) });
    assert.deepEqual(await get("/api/runs"), { runs: [] });
  });

  await step("a spec gives its value, output, record and blobs", async () => {
    const answer = await call("POST", "/api/runs", { spec: "specs/greet.spec.ts", params: { who: ["Ada"] } });
    assertLike(answer, having({ status: 202, body: { id: /./, status: "running" } }));
    const view = await ended(answer.body.id);
    assertLike(view, having({ status: "passed", exitCode: 0, value: ["Ada"], output: "hello\n" }));
    const [{ digest, size }] = view.record.specs[0].screenshots;
    const blob = await service.send("GET", `/api/runs/${view.id}/blobs/${digest}`);
    assert.deepEqual([blob.headers.get("content-type"), (await blob.bytes()).length], ["image/png", size]);
    await refused(404, /no such blob/, "GET", `/api/runs/${view.id}/blobs/${"0".repeat(64)}`);
    assert.equal((await call("DELETE", `/api/runs/${view.id}`)).body.status, "passed");
  });

  await step("a module ends as its worst test does", async () => {
    const view = await run({ spec: "specs/module.spec.ts" });
    assertLike(view, having({ status: "timedOut", exitCode: 1, output: "from one\n", error: /> two: / }));
  });

  await step("a named tab lasts, and other code gets a fresh one", async () => {
    await run({ tab: "a", code: `const kept = 7; await tab.goto("/");` });
    const code = `return [typeof kept, await tab.title(), Deno.env.get("TABSPEC_TOKEN") ?? "no token"]`;
    assert.deepEqual((await run({ tab: "a", code })).value, ["number", "Home", "no token"]);
    assert.deepEqual((await run({ code })).value, ["undefined", "", "no token"]);
    await refused(429, /limit of 1/, "POST", "/api/runs", { tab: "b", code });
  });

  await step("a failure has its cause, and output keeps its end", async () => {
    const code = `display("x".repeat(600_000)); display("last"); throw new Error("boom");`;
    const view = await run({ tab: "a", code });
    assertLike(view, having({ status: "failed", exitCode: 1, error: /boom/ }));
    assert.equal(view.output, `${"x".repeat(512_000 - 6)}\nlast\n`);
  });

  await step("output is the true end of more lines than a record holds, or says that it is not", async () => {
    const counting = (count) => `for (let i = 0; i < ${count}; i++) console.log(String(i).padEnd(30));`;
    const counted = (count) => Array.from({ length: count }, (_, i) => `${String(i).padEnd(30)}\n`).join("");
    const whole = await run({ tab: "a", code: counting(12_000) });
    assert(whole.output === counted(12_000), whole.output.slice(-200));
    const end = await run({ tab: "a", code: `${counting(60_000)} console.log(secret("KEY")); throw new Error();` });
    assert(end.output === `${counted(60_000)}__redacted.KEY__\n`.slice(-512_000), end.output.slice(-200));
    const looping = await start({ code: `${counting(12_000)} while (true);` });
    await eventually(async () => assert((await get(`/api/runs/${looping}`)).output.includes("\n10000 ")), 120_000);
    await call("DELETE", `/api/runs/${looping}`);
    assert.match((await ended(looping)).output.slice(-200), /\n10000 +\nNote: Output was cut/);
  });

  await step("events come while it runs, without secrets", async () => {
    const gate = site.gate();
    const code = `const key = secret("KEY"); display("whole " + key); display("split " + key.slice(0, 6));
      ${gate.code} display(key.slice(6)); return key;`;
    const id = await start({ tab: "a", code });
    const [statuses, early] = [[], "whole __redacted.KEY__\nsplit "];
    let text = "";
    for await (const { event, data } of await service.events(`/api/runs/${id}/events`)) {
      if (event === "status") statuses.push([data.status, data.value]);
      else if ((text += data.text) === early) {
        assertLike(await get(`/api/runs/${id}`), having({ status: "running", exitCode: null, output: early }));
        gate.open();
      }
    }
    assert.equal(text, `${early}__redacted.KEY__\n`);
    assert.deepEqual(statuses, [["running", undefined], ["passed", "__redacted.KEY__"]]);
    assertNoLeak([KEY, service.token], service.seen.stdout + service.seen.stderr, [project.path(".tabspec")]);
  });

  await step("the queue is bounded, and a run can be cancelled in it or under way", async () => {
    const gate = site.gate();
    const working = await start({ tab: "a", code: gate.code });
    const waiting = await start({ tab: "a", code: "globalThis.ran = true" });
    await refused(429, /queue is full/, "POST", "/api/runs", { tab: "a", code: "1" });
    await refused(409, /in use/, "DELETE", "/api/tabs/a");
    // What waits for a tab keeps no worker from others.
    const looping = await start({ code: `display("looping"); while (true);` });
    await eventually(async () => assert.equal((await get(`/api/runs/${looping}`)).output, "looping\n"), 120_000);
    await gate.reached;
    for (const id of [waiting, working, looping]) {
      const { body } = await call("DELETE", `/api/runs/${id}`);
      assertLike(body, having({ status: "interrupted", exitCode: 130 }));
      assert.equal(body.record === null, id === waiting);
    }
    assert.deepEqual((await run({ tab: "a", code: "return [kept, typeof ran]" })).value, [7, "undefined"]);
    assert.equal((await call("DELETE", "/api/tabs/a")).status, 204);
    assert.deepEqual(await get("/api/tabs"), { tabs: [] });
  });
});
