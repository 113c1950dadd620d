/** The background process that keeps a workspace's tabs between commands. */
import { messageOf } from "../../base/errors.ts";
import { outputTo, say } from "../../report/terminal.ts";
import type { Address } from "./address.ts";
import { claimSocket } from "./listener.ts";
import { type Caller, ShellTabs } from "./shell_tabs.ts";
import { type Answer, type Call, type Input, type Outcome, readBuildId, Wire } from "./wire.ts";

const REACHABLE_CHECK_MS = 1000;

export type Action = (tabs: ShellTabs, caller: Caller) => Promise<Outcome> | Outcome;

export interface KeeperOptions {
  /** Makes sense of a command line. If it throws, the call is declined, and the command itself says why. */
  actionFor(args: string[]): Action;
  exitCodeOf(error: unknown): number;
  signal: AbortSignal;
}

/** Serves until it is idle, is told to stop, or is replaced. @throws {EnvironmentError} */
export async function keepTabs(address: Address, { actionFor, exitCodeOf, signal }: KeeperOptions): Promise<void> {
  const build = readBuildId();
  using claim = await claimSocket(address);
  outputTo(Deno.stdout).write("ready\n");
  if (!claim) return;

  const stopping = new AbortController();
  const stop = (why: string) => {
    if (stopping.signal.aborted) return;
    tabs.noteEnd(why);
    stopping.abort(new Error(`The call was cut short, and may have had some effect: ${why}`));
    claim.listener.close();
  };
  const tabs = new ShellTabs(address, () => stop("the background process was idle"));
  const onSignal = () => stop("the background process was stopped");
  if (signal.aborted) onSignal();
  signal.addEventListener("abort", onSignal);
  const watch = setInterval(
    () => claim.isReachable() || stop("the background process's socket or workspace was removed"),
    REACHABLE_CHECK_MS,
  );

  const accept = (call: Call): Action | undefined => {
    const isCurrent = call.build === build && readBuildId() === build;
    // Unchecked, it may only be a request for help, which is no reason to lose the tabs.
    if (!isCurrent && call.isChecked) stop("another version of tabspec took over");
    if (!isCurrent || stopping.signal.aborted || call.root !== address.root) return undefined;
    try {
      return actionFor(call.args);
    } catch {
      return undefined;
    }
  };

  const calls = new Set<Promise<void>>();
  const carryOut = async (wire: Wire<Answer, Call | Input>, call: Call, action: Action) => {
    await wire.send({ type: "accepted" });
    const gone = new AbortController();
    const input = Promise.withResolvers<string>();
    const cancelled = AbortSignal.any([gone.signal, stopping.signal]);
    const giveUp = () => input.resolve("");
    cancelled.addEventListener("abort", giveUp);
    (async () => {
      for (let message; (message = await wire.receive());) if ("text" in message) input.resolve(message.text);
      gone.abort(new Error("interrupted"));
    })();
    const readInput = async () => {
      await wire.send({ type: "wantsInput" });
      const text = cancelled.aborted ? "" : await input.promise;
      cancelled.throwIfAborted();
      return text;
    };
    const caller = { cwd: call.cwd, env: call.env, signal: cancelled, readInput };
    const outcome = await tabs.serve(caller, () => action(tabs, caller), exitCodeOf);
    cancelled.removeEventListener("abort", giveUp);
    await wire.send({ type: "ended", ...outcome });
  };
  const answer = async (connection: Deno.Conn) => {
    using wire = new Wire<Answer, Call | Input>(connection);
    const call = await wire.receive();
    if (!call || !("args" in call)) return;
    const action = accept(call);
    if (!action) return await wire.send({ type: "declined" });
    const work: Promise<void> = carryOut(wire, call, action).finally(() => calls.delete(work));
    calls.add(work);
    await work;
  };

  try {
    for await (const connection of claim.listener) answer(connection).catch((error) => say(messageOf(error)));
  } finally {
    clearInterval(watch);
    await Promise.allSettled([tabs[Symbol.asyncDispose](), ...calls]);
  }
}
