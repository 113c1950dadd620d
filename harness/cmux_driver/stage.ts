import { startRun } from "../support/cli.ts";
import { startCmuxHost } from "../support/cmux_host.ts";
import { createProject } from "../support/project.ts";
import { cmuxEnv } from "./manners.ts";

/** A host in a folder of its own, for several runs. */
export async function startOwnHost(options) {
  const folder = createProject();
  const host = await startCmuxHost(folder.tmp, options);
  return {
    ...host,
    async [Symbol.asyncDispose]() {
      await host[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}

export function startOn({ socket }, project, args = [], env = {}) {
  return startRun(project, ["--driver", "cmux", ...args], { env: cmuxEnv(project, socket, env) });
}

export function runOn(cmux, project, args, env) {
  return startOn(cmux, project, args, env).finish();
}
