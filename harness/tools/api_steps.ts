/** Tools over HTTP. */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { HOSTILE, SECRET } from "./workspace.ts";

const ECHO = "specs/echo.spec.ts";
export const AS_PAGE = { token: null, headers: { origin: "null" } };

export async function mount(service, tool, options) {
  const { status, body } = await service.call("POST", "/api/tools", tool, options);
  assert.equal(status, 200, JSON.stringify(body));
  return { ...body, path: new URL(body.url).pathname };
}

export async function apiSteps(t, service, project) {
  const statusOf = async (...request) => (await service.call(...request)).status;
  const tool = await mount(service, { spec: `./${ECHO}`, title: HOSTILE, params: { name: "default", count: 1 } });
  const other = await mount(service, { spec: ECHO });
  const runOn = async ({ path }, params) => {
    const { status, body } = await service.call("POST", `${path}api/run`, { params }, AS_PAGE);
    assert.deepEqual([status, body], [202, { id: body.id, status: "running" }]);
    await service.ended(body.id);
    return (await service.call("GET", `${path}api/runs/${body.id}`, undefined, AS_PAGE)).body;
  };

  await t.step("mounting checks the spec and all else, and stores nothing that it refuses", async () => {
    const refusals = [
      [{ spec: "specs/none.spec.ts" }, /no such file/],
      [{ spec: "../outside.spec.ts" }, /outside the workspace/],
      [{ spec: ECHO, code: "return 1" }, /"code"/],
      [{ spec: ECHO, page: "site/index.html" }, /HTML, not a path/],
      [{ spec: ECHO, params: { big: "x".repeat(64_000) } }, /at most 64000 bytes/],
      [{ spec: ECHO, params: { key: SECRET } }, /"params" holds a secret/],
      [{ spec: ECHO, page: `<p>${service.token}` }, /"page" holds a secret or the token/],
    ];
    for (const [given, cause] of refusals) {
      const { status, body } = await service.call("POST", "/api/tools", given);
      assert.equal(status, 400);
      assert.match(body.error, cause);
    }
    assert.match(tool.url, /^http:\/\/127\.0\.0\.1:\d+\/tools\/[0-9a-f]{48}\/$/);
    assert.equal(readdirSync(project.path(".tabspec/service/tools")).length, 2);
    const listed = (await service.get("/api/tools")).tools.map(({ url, title, spec }) => [url, title, spec]);
    assert.deepEqual(listed, [[other.url, ECHO, ECHO], [tool.url, HOSTILE, ECHO]]);
  });

  await t.step("a live turn may mount, and only the token may list or remove", async () => {
    const turn = await service.turn("mounting");
    const asTurn = { token: turn.capability };
    const { id } = await mount(service, { spec: ECHO }, asTurn);
    for (const caller of [asTurn, { token: null }, { token: id }]) {
      assert.equal(await statusOf("GET", "/api/tools", undefined, caller), 401);
      assert.equal(await statusOf("DELETE", `/api/tools/${id}`, undefined, caller), 401);
    }
    await turn.end();
    assert.equal(await statusOf("POST", "/api/tools", { spec: ECHO }, asTurn), 401);
    assert.equal(await statusOf("DELETE", `/api/tools/${id}`), 204);
  });

  await t.step("pages are sandboxed, send no referrer, and keep text as text", async () => {
    for (const path of [tool.path, `${tool.path}page`, tool.path.slice(0, -1)]) {
      const { status, headers, body } = await service.call("GET", path, undefined, { token: null });
      assert.equal(status, 200);
      assert.match(headers.get("content-security-policy"), /^default-src 'none';.* sandbox allow-scripts allow-forms;/);
      assert.equal(headers.get("referrer-policy"), "no-referrer");
      for (const text of ["<img src=x", service.token, "param-of-the-config"]) assert(!body.includes(text), text);
    }
  });

  await t.step("a tool's API answers only Origin: null, and takes only params", async () => {
    const [run, runs] = [`${tool.path}api/run`, `${tool.path}api/runs/none`];
    for (const [method, path] of [["POST", run], ["OPTIONS", run], ["GET", runs], ["DELETE", runs]]) {
      for (const headers of [{}, { origin: service.origin }]) {
        const answer = await service.call(method, path, undefined, { headers });
        assert.deepEqual([answer.status, answer.headers.get("access-control-allow-origin")], [403, null]);
      }
    }
    const ofSize = (bytes) => '{"params":[]}'.padEnd(bytes);
    const answers = [
      [204, "OPTIONS", run],
      [204, "OPTIONS", runs],
      [405, "GET", run],
      [404, "GET", runs],
      [400, "POST", run, "{"],
      [400, "POST", run, ofSize(64_000)],
      [413, "POST", run, ofSize(64_001)],
      ...["code", "spec", "tab", "thread", "owner"].map((key) => [400, "POST", run, { params: {}, [key]: "x" }]),
    ];
    for (const [status, method, path, body] of answers) {
      const answer = await service.call(method, path, body, AS_PAGE);
      assert.deepEqual([answer.status, answer.headers.get("access-control-allow-origin")], [status, "null"]);
    }
  });

  await t.step("a tool sees only its own runs, and nothing of their records", async () => {
    const [passed, failed] = await Promise.all([runOn(tool, { name: "given" }), runOn(other, { fail: true })]);
    const { id, startedAt: _s, durationMs: _d, ...rest } = passed;
    const value = { name: "given", count: 1 };
    assert.deepEqual(rest, { status: "passed", exitCode: 0, value, output: "hello given\n", images: [] });
    assert.match((await service.get(`/api/runs/${failed.id}`)).error, /Balance 4711/);
    assert.match(failed.error, /Sold out$/);
    assert.match(failed.output, /Screenshot.*: \.tabspec\/runs\//);
    assert.equal(failed.images.length, 1);
    assert.doesNotMatch(JSON.stringify(failed), /Balance 4711|param-of-the-config/);
    for (const method of ["GET", "DELETE"]) {
      assert.equal(await statusOf(method, `${other.path}api/runs/${id}`, undefined, AS_PAGE), 404);
    }
  });

  await t.step("no more than 200 are mounted, also when many are asked for at once", async () => {
    const room = 200 - (await service.get("/api/tools")).tools.length;
    const asked = Array.from({ length: room + 3 }, () => service.call("POST", "/api/tools", { spec: ECHO }));
    const { 200: mounted, 429: refused } = Object.groupBy(await Promise.all(asked), ({ status }) => status);
    assert.deepEqual([mounted.length, refused.length], [room, 3]);
    await Promise.all(mounted.map(({ body }) => service.call("DELETE", `/api/tools/${body.id}`)));
  });

  await t.step("a removed tool is gone", async () => {
    for (const { id } of [tool, other]) assert.equal(await statusOf("DELETE", `/api/tools/${id}`), 204);
    assert.equal(await statusOf("DELETE", `/api/tools/${tool.id}`), 404);
    assert.equal(await statusOf("GET", tool.path), 404);
    assert.equal(await statusOf("POST", `${tool.path}api/run`, {}, AS_PAGE), 404);
    assert.deepEqual(readdirSync(project.path(".tabspec/service/tools")), []);
  });
}
