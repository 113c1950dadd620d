import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { TABSPEC } from "../support/cli.ts";

/** No call here comes near this; it only turns a hang into a failure. */
const HANG_MS = 300_000;

/** Starts `tabspec mcp` in `project` under the SDK's client. Any line on stdout that is not protocol fails the test. */
export async function startMcp(project, args = [], env = {}) {
  const transport = new StdioClientTransport({
    command: TABSPEC,
    args: ["mcp", ...args],
    cwd: project.root,
    env: { ...Deno.env.toObject(), TMPDIR: project.tmp, ...env },
  });
  const client = new Client({ name: "harness", version: "1" });
  const faults = [];
  client.onerror = (error) => faults.push(error.message);
  const { promise: ended, resolve } = Promise.withResolvers();
  client.onclose = resolve;
  await client.connect(transport, { timeout: HANG_MS });

  const call = async (name, args = {}, options = {}) => {
    const reply = await client.callTool({ name, arguments: args }, undefined, { timeout: HANG_MS, ...options });
    return { ...reply, text: reply.content.flatMap(({ text }) => text ?? []).join("\n") };
  };
  const expecting = (isError) => async (name, args, options) => {
    const reply = await call(name, args, options);
    assert.equal(reply.isError, isError, reply.text);
    return reply.text;
  };
  const [ok, refused] = [expecting(false), expecting(true)];
  return {
    client,
    pid: transport.pid,
    ended,
    call,
    ok,
    refused,
    run: (tab, code, more) => ok("run_script", { tab, code, ...more }),
    async [Symbol.asyncDispose]() {
      await client.close();
      await ended;
      assert.deepEqual(faults.filter((fault) => !/unknown message ID/.test(fault)), []);
    },
  };
}

/** The ref of the `nth` line of a snapshot that has `label`. */
export function refOf(snapshot, label, nth = 0) {
  const line = snapshot.split("\n").filter((line) => line.includes(label) && line.includes("[ref="))[nth];
  assert(line, `No ${label} in:\n${snapshot}`);
  return /\[ref=(e\d+)\]/.exec(line)[1];
}

export const SITE = {
  "tabspec.json": { site: "site", actionTimeout: 30_000, timeout: 120_000 },
  "site/index.html": `<!doctype html><title>List</title>
    <label>Item <input id=":r1:"></label> <button id="add-4711" onclick="add()">Add</button>
    <ul></ul> <output>0 items</output>
    <label><input type="checkbox"> Red</label> <label><input type="checkbox"> Blue</label>
    <iframe title="Terms" srcdoc="<button onclick='this.textContent = &quot;Agreed&quot;'>Agree</button>"></iframe>
    <script>
      const [list, input, output] = ["ul", "input", "output"].map((tag) => document.querySelector(tag));
      const count = () => output.textContent = list.children.length + " items";
      function add() {
        const row = list.appendChild(document.createElement("li"));
        row.innerHTML = "<span></span> <button onclick='this.parentNode.remove(); count()'>Delete</button>";
        row.firstChild.textContent = input.value;
        count();
      }
    </script>`,
};
