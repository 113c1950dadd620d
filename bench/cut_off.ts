/** Runs a test runner with no network but loopback. Some tests name real hosts, and here they reach none. */

export interface CutOffOptions {
  cwd: string;
  env: Record<string, string>;
  limitMs: number;
}

/**
 * @returns Its output.
 * @throws If it hangs, or exits with more than the 1 of a failed test.
 */
export async function runCutOff(command: string[], { cwd, env, limitMs }: CutOffOptions): Promise<string> {
  // A file, since a server that the runner leaves behind would hold a pipe open.
  const log = await Deno.makeTempFile();
  // SIGINT lets the runner stop its servers.
  const limited = ["timeout", "--foreground", "--signal=INT", "--kill-after=20", `${limitMs / 1000}`, ...command];
  const { code } = await new Deno.Command("unshare", {
    args: ["--map-root-user", "--net", "sh", "-c", 'exec >"$0" 2>&1; ip link set lo up && exec "$@"', log, ...limited],
    cwd,
    env: { CI: "", no_proxy: "*", ...env },
    stderr: "inherit",
  }).output();
  const output = await Deno.readTextFile(log);
  await Deno.remove(log);
  if (code <= 1) return output;
  const how = code === 124 ? `did not end in ${limitMs / 1000} s` : `exited with ${code}`;
  throw new Error(`${command[0]} ${how}:\n${output.slice(-4000)}`);
}
