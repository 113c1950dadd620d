import { cli } from "../support/cli.ts";
import { assertExit, eventually } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { isRunning } from "../../src/base/cleanup.ts";
import assert from "node:assert/strict";

/** Zombies are dead, and a container may have nothing that reaps them. */
export function isAlive(pid) {
  if (!isRunning(pid)) return false;
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", `${pid}`] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

export const assertEnds = (pid) => eventually(() => assert(!isAlive(pid), `Process ${pid} is still there`));

/** A project whose background process is ended with it. */
export function createShell(files) {
  const project = createProject(files);
  const folder = `${project.tmp}/tabspec_tabs_${Deno.uid()}`;
  const expecting = async (code, args, options) => {
    const result = await cli(project, args, options);
    assertExit(result, code);
    return code < 2 ? result.stdout : result.stderr;
  };
  const fileEnding = (ending) =>
    `${folder}/${[...Deno.readDirSync(folder)].find(({ name }) => name.endsWith(ending)).name}`;
  /** Of the process that these commands started. */
  const pid = () => Number(Deno.readTextFileSync(fileEnding(".lock")));
  return {
    project,
    folder,
    fileEnding,
    pid,
    expecting,
    exec: (...args) => expecting(0, ["exec", ...args]),
    tabs: (...args) => expecting(0, ["tabs", ...args]),
    async [Symbol.asyncDispose]() {
      using _ = project;
      await expecting(0, ["tabs", "close", "--all"]);
      await assertEnds(pid());
    },
  };
}
