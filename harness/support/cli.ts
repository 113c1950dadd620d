import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { readRunFolder } from "./run_folder.ts";

export const TABSPEC = fileURLToPath(new URL("../../dist/tabspec.js", import.meta.url));

/** No command here comes near this; it only turns a hang into a failure. */
const HANG_MS = 300_000;

/**
 * Starts the built command in `project`, for a test that acts while it runs.
 *
 * @param options `wrap` turns the command line into another, to run it under `xvfb-run` or `script`.
 */
export function startCli(project, args, { cwd = project.root, env = {}, stdin, wrap = (argv) => argv } = {}) {
  assert(existsSync(TABSPEC), "There is no dist/tabspec.js: run `npm run build` first");
  const [command, ...rest] = wrap([TABSPEC, ...args]);
  const inherited = Deno.env.toObject();
  // These change the output, and tests set them where they mean to.
  for (const name of ["CI", "NO_COLOR", "FORCE_COLOR"]) delete inherited[name];
  const child = new Deno.Command(command, {
    args: rest,
    cwd,
    clearEnv: true,
    env: { ...inherited, TMPDIR: project.tmp, ...env },
    stdin: stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();

  let exited = false;
  const signal = (name) => exited || child.kill(name);
  const watchdog = setTimeout(() => signal("SIGKILL"), HANG_MS);
  const status = child.status.finally(() => {
    exited = true;
    clearTimeout(watchdog);
  });
  const seen = { stdout: "", stderr: "" };
  const collect = async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) seen[name] += text;
  };
  const fed = stdin === undefined ? undefined : new Blob([stdin]).stream().pipeTo(child.stdin);
  const done = Promise.all([status, collect("stdout"), collect("stderr"), fed])
    .then(([{ code, signal }]) => ({ code, signal, ...seen, output: seen.stdout + seen.stderr }));

  return {
    pid: child.pid,
    /** Undefined once it has ended, when the id may be another's. */
    livePid: () => exited ? undefined : child.pid,
    /** The output so far. */
    seen,
    done,
    signal,
    /** Waits for `event`, but fails with the output if the command ends first. */
    reach: (event) =>
      Promise.race([event, done.then(({ code, output }) => assert.fail(`Ended early with code ${code}:\n${output}`))]),
    async [Symbol.asyncDispose]() {
      signal("SIGTERM");
      await done;
    },
  };
}

/** Runs the command to its end. */
export function cli(project, args, options) {
  return startCli(project, args, options).done;
}

/** Starts `tabspec run`; `finish()` adds the run folder to the result. */
export function startRun(project, args = [], options = {}) {
  const live = startCli(project, ["run", "--out", project.out, ...args], options);
  const finish = async () => {
    const result = await live.done;
    assert(existsSync(`${project.out}/run.json`), `No run.json after exit code ${result.code}:\n${result.output}`);
    return { ...result, ...readRunFolder(project.out) };
  };
  return { ...live, finish };
}

/** Runs specs and reads their run folder. */
export function runSpecs(project, args, options) {
  return startRun(project, args, options).finish();
}
