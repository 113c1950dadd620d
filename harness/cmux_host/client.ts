import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { LineSplitter } from "../../src/base/lines.ts";
import { startCli } from "../support/cli.ts";
import { eventually } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

/** A bare client that shares nothing with the cmux driver. */
export async function connect(path) {
  const connection = await Deno.connect({ transport: "unix", path });
  const splitter = new LineSplitter(Infinity);
  const buffer = new Uint8Array(65536);
  const lines = [];
  const client = {
    async write(data) {
      let rest = typeof data === "string" ? new TextEncoder().encode(data) : data;
      while (rest.length) rest = rest.subarray(await connection.write(rest));
    },
    /** The next line, or null once the host has closed the connection. */
    async line() {
      while (!lines.length) {
        const count = await connection.read(buffer);
        if (count === null) return null;
        lines.push(...splitter.push(buffer.subarray(0, count)));
      }
      return lines.shift();
    },
    async say(line) {
      await client.write(`${line}\n`);
      return client.line();
    },
    sendOnce: async (method, params) => JSON.parse(await client.say(JSON.stringify({ id: 1, method, params }))),
    async send(method, params) {
      const reply = await client.sendOnce(method, params);
      if (reply.error?.code !== "rate_limited") return reply;
      await delay(reply.error.data.retry_after_ms);
      return client.send(method, params);
    },
    async ok(method, params) {
      const reply = await client.send(method, params);
      assert(reply.ok, `${method} failed: ${JSON.stringify(reply.error)}`);
      return reply.result;
    },
    async error(method, params) {
      const reply = await client.send(method, params);
      assert(!reply.ok, `${method} succeeded: ${JSON.stringify(reply.result)}`);
      return reply.error;
    },
    [Symbol.dispose]: () => connection.close(),
  };
  return client;
}

/** A browser surface with a connection of its own. Methods are named without `browser.`. */
export async function openTab(socket, url, params = {}) {
  const client = await connect(socket);
  const opened = await client.ok("browser.open_split", { url, ...params });
  const { surface_id } = opened;
  const bind = (how) => (method, params) => client[how](`browser.${method}`, { surface_id, ...params });
  const tab = {
    client,
    opened,
    surface_id,
    send: bind("send"),
    ok: bind("ok"),
    error: bind("error"),
    eval: async (script) => (await tab.ok("eval", { script })).value,
    until: (script) => eventually(async () => assert.equal(await tab.eval(script), true, script)),
    async [Symbol.asyncDispose]() {
      await client.send("surface.close", { surface_id });
      client[Symbol.dispose]();
    },
  };
  return tab;
}

/** Runs the real command until it listens. */
export async function runHost(args = [], project = createProject()) {
  const socket = project.path("host.sock");
  const live = startCli(project, ["cmux-host", "--socket", socket, ...args]);
  await live.reach(eventually(() => assert.equal(live.seen.stdout, `listening on ${socket}\n`)));
  return {
    ...live,
    socket,
    project,
    async [Symbol.asyncDispose]() {
      await live[Symbol.asyncDispose]();
      project[Symbol.dispose]();
    },
  };
}
