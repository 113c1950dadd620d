/** Starting a workspace's background process. */
import { assetPath } from "../../base/assets.ts";
import { EnvironmentError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import { type Address, KEEPER_ARGUMENT } from "./address.ts";
import { callKeeper } from "./client.ts";

/** A process that is reached may be ending, or be of another version. */
const ATTEMPTS = 4;

/** Returns once it listens, or has found that another does. */
async function startKeeper({ root, log }: Address): Promise<void> {
  const child = new Deno.Command("/bin/sh", {
    args: ["-c", 'exec /bin/sh "$@" 2>> "$0"', log, assetPath("tabspec.js"), KEEPER_ARGUMENT],
    cwd: root,
    stdin: "null",
    stdout: "piped",
    stderr: "null",
    detached: true,
  }).spawn();
  for await (const _ of child.stdout) return child.unref();
  const { code } = await child.status;
  const said = await Deno.readTextFile(log).catch(() => "");
  throw new EnvironmentError(`Cannot start the background process: it ended with code ${code}`, {
    log: said.split("\n").filter(Boolean).slice(-5).map((line) => clip(line, 300)),
    next: "Run tabspec doctor",
  });
}

/** As `callKeeper`, but starts a process if none takes the call. @throws {EnvironmentError} @throws {UsageError} */
export async function callOrStartKeeper(address: Address, args: string[]): Promise<number> {
  for (let attempt = 1;; attempt++) {
    const code = await callKeeper(address, args, true);
    if (code !== undefined) return code;
    if (attempt === ATTEMPTS) {
      throw new EnvironmentError("Cannot reach the background process: each one that was started declined the call", {
        next: "Check that two versions of tabspec are not being used in this workspace at once",
      });
    }
    await startKeeper(address);
  }
}
