/** Each release gains what it should, as a client would find out. In this process, since the hosts are many. */
import assert from "node:assert/strict";
import { startHost } from "../../src/cmux_host/mod.ts";
import { createProject } from "../support/project.ts";
import { startServer } from "../support/server.ts";
import { openTab } from "./client.ts";

const fails = async (tab, method, params) => !(await tab.send(method, params)).ok;
const STALE = { surface_id: "surface:99" };

/** For each release, probes that hold from it on and not before. */
const GAINS = {
  "0.64": {},
  "0.64.20": { viewport: async (tab) => !await fails(tab, "viewport.set", { reset: true }) },
  "0.64.21": {
    async profiles({ client }) {
      const { result } = await client.send("browser.open_split", { profile: "nobody" });
      if (result) await client.ok("surface.close", { surface_id: result.surface_id });
      return !result;
    },
  },
  "0.64.22": {
    async staleClose({ client }) {
      await client.ok("surface.create", { focus: true });
      return !(await client.send("surface.close", STALE)).ok;
    },
  },
  "0.64.23": {
    scopedClearing: (tab) => fails(tab, "cookies.clear"),
    async trustedKeys(tab) {
      await tab.eval("void (onkeydown = (event) => window.trusted = event.isTrusted)");
      await tab.ok("press", { key: "a" });
      return tab.eval("trusted");
    },
  },
  "0.65.0": {
    files: async ({ client }) => (await client.ok("system.capabilities")).methods.includes("browser.set_input_files"),
    camelCase: (tab) => fails(tab, "url.get", { surfaceId: tab.surface_id }),
  },
  "0.65.1": {
    repl: async (tab) => !await fails(tab, "repl.eval", { code: "1" }),
    async droppedRefs(tab) {
      const { ref } = await tab.ok("find.first", { selector: "html" });
      await tab.eval("window.isOld = true");
      await tab.ok("reload");
      await tab.until("!window.isOld");
      return fails(tab, "get.count", { ref });
    },
  },
  "0.65.2": {
    readiness: async (tab) => "automation_readiness" in await tab.ok("get.title"),
    async cookieUrl(tab) {
      await tab.ok("cookies.set", { name: "a", value: "1", url: "http://other.localhost/" });
      return (await tab.ok("cookies.get")).cookies[0].domain === "other.localhost";
    },
  },
  next: {
    async noMixing(tab) {
      await tab.send("repl.eval", { session: "a", code: `await tabs.use("${tab.surface_id}")` });
      const { error } = await tab.send("eval", { script: "1" });
      await tab.send("repl.reset", { session: "a" });
      await tab.eval("1");
      return error?.code === "denied";
    },
  },
};

Deno.test(
  "each dialect has the features of its release",
  { sanitizeOps: false, sanitizeResources: false },
  async () => {
    using project = createProject();
    await using site = startServer();
    site.routes["/"] = () => new Response("<p>", { headers: { "content-type": "text/html" } });
    const releases = Object.keys(GAINS);
    for (const [index, dialect] of releases.entries()) {
      const socket = project.path(`${index}.sock`);
      await using _host = await startHost({ socket, engine: "chromium", dialect });
      await using tab = await openTab(socket, site.origin);
      for (const release of releases.slice(index, index + 2)) {
        for (const [name, probe] of Object.entries(GAINS[release])) {
          assert.equal(await probe(tab), release === dialect, `${name} in ${dialect}`);
        }
      }
    }
  },
);
