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

/** By the methods, unless `args` name a way. */
export function startOn({ socket }, project, args = [], env = {}) {
  const way = args.includes("--cmux-way") ? [] : ["--cmux-way", "methods"];
  return startRun(project, ["--driver", "cmux", ...way, ...args], { env: cmuxEnv(project, socket, env) });
}

export function runOn(cmux, project, args, env) {
  return startOn(cmux, project, args, env).finish();
}
