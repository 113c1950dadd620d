/** One call of the background process. Every call loads this, so it imports next to nothing. */
import { EnvironmentError, UsageError } from "../../base/errors.ts";
import { LIMITS, MiB } from "../../base/limits.ts";
import { writeFully } from "../../base/standard_streams.ts";
import { type Address, reach } from "./address.ts";
import { type Answer, type Call, type Input, readBuildId, Wire } from "./wire.ts";

async function readInput(): Promise<Input> {
  const [buffer, decoder] = [new Uint8Array(65_536), new TextDecoder()];
  let text = "";
  for (let count; (count = await Deno.stdin.read(buffer)) !== null;) {
    text += decoder.decode(buffer.subarray(0, count), { stream: true });
    if (text.length <= LIMITS.scriptBytes) continue;
    throw new UsageError(`Cannot run the script: it is over ${LIMITS.scriptBytes / MiB} MiB`, {
      next: "Put its data in a file, and use read(path)",
    });
  }
  return { text: text + decoder.decode() };
}

/**
 * Has the process carry out the command line `args`, and prints what it answers. To cancel, exit.
 *
 * @returns The exit code, or undefined if no process took the call.
 * @throws {EnvironmentError} @throws {UsageError}
 */
export async function callKeeper(address: Address, args: string[], isChecked: boolean): Promise<number | undefined> {
  const connection = await reach(address);
  if (!connection) return undefined;
  using wire = new Wire<Call | Input, Answer>(connection);
  const [cwd, env] = [Deno.cwd(), Deno.env.toObject()];
  await wire.send({ build: readBuildId() ?? "", isChecked, root: address.root, cwd, args, env });
  if ((await wire.receive())?.type !== "accepted") return undefined;

  let answer = await wire.receive();
  if (answer?.type === "wantsInput") {
    await wire.send(await readInput());
    answer = await wire.receive();
  }
  if (answer?.type !== "ended") {
    throw new EnvironmentError("The background process ended during this call, which may have had some effect", {
      next: `Its tabs are gone, and the next call starts another. If it crashed, see ${address.log} first`,
    });
  }
  for (const stream of ["output", "error"] as const) {
    if (answer[stream]) writeFully(stream, new TextEncoder().encode(`${answer[stream]}\n`));
  }
  return answer.code;
}
