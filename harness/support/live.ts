/** Projects around the application in fixtures/live/. */
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createProject } from "./project.ts";
import { freePort } from "./server.ts";

const FIXTURE = fileURLToPath(new URL("../../fixtures/live", import.meta.url));

/** The sources of the application's own specs, for `specFiles`. */
export const LIVE_SPECS = Object.fromEntries(
  ["about", "board", "leave", "write"].map((name) => [name, Deno.readTextFileSync(`${FIXTURE}/specs/${name}.spec.ts`)]),
);

/** A project with a copy of the application in `app/`, which `webServer` starts unless `start()` already has. */
export function liveProject(files = {}, config = {}) {
  const port = freePort();
  const origin = `http://127.0.0.1:${port}`;
  const project = createProject({ "../requests.log": "" });
  cpSync(FIXTURE, project.path("app"), { recursive: true, filter: (path) => path !== `${FIXTURE}/specs` });
  const args = ["run", "-A", "--no-config", "app/server.js", `${port}`];
  const env = { REQUEST_LOG: project.path("../requests.log") };
  const command = `"${Deno.execPath()}" ${args.join(" ")}`;
  const webServer = { command, url: `${origin}/about`, env, reuseExistingServer: true };
  project.write({ "tabspec.json": { webServer, baseUrl: origin, ...config }, ...files });
  return {
    ...project,
    origin,
    /** Changes keys of `content.json`, which a running server sees at once. */
    changeContent(changes) {
      project.write({ "app/content.json": { ...JSON.parse(project.read("app/content.json")), ...changes } });
    },
    /** What the server was asked since the last call, as "GET /about". That is also how `webServer` finds it ready. */
    takeRequests() {
      const lines = project.read("../requests.log").split("\n").filter(Boolean);
      project.write({ "../requests.log": "" });
      return lines;
    },
    /** Keeps one server running for several commands. */
    async start() {
      const server = new Deno.Command(Deno.execPath(), { args, env, cwd: project.root, stderr: "piped" }).spawn();
      const said = server.stderr.pipeThrough(new TextDecoderStream()).values();
      const { value = "" } = await said.next();
      if (!value.includes("Listening")) throw new Error(`The live application did not start: ${value}`);
      const drained = Array.fromAsync(said);
      return {
        async [Symbol.asyncDispose]() {
          server.kill();
          await Promise.all([server.status, drained]);
        },
      };
    },
  };
}
