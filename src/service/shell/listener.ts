/** The socket of a workspace's background process, which only one process holds at a time. */
import { setTimeout as sleep } from "node:timers/promises";
import { EnvironmentError } from "../../base/errors.ts";
import { statOf } from "../../base/stat_of.ts";
import { type Address, reach } from "./address.ts";

/** For an earlier process to close its tabs and stop the user's servers. */
const TAKE_OVER_MS = 60_000;
const RETRY_MS = 25;

export interface Claim extends Disposable {
  listener: Deno.UnixListener;
  /** False once the socket or the workspace has been removed, so that no call could come. */
  isReachable(): boolean;
}

/** @returns Undefined if another process serves the workspace. @throws {EnvironmentError} */
export async function claimSocket(address: Address): Promise<Claim | undefined> {
  using owned = new DisposableStack();
  const lock = owned.use(Deno.openSync(address.lock, { create: true, write: true }));
  for (const started = performance.now(); !lock.tryLockSync(true); await sleep(RETRY_MS)) {
    using other = await reach(address);
    if (other) return undefined;
    if (performance.now() - started < TAKE_OVER_MS) continue;
    const holder = Deno.readTextFileSync(address.lock);
    throw new EnvironmentError(`The earlier background process, ${holder}, neither answers nor ends`, {
      next: `End it with: kill -9 ${holder}`,
    });
  }
  lock.truncateSync();
  lock.writeSync(new TextEncoder().encode(`${Deno.pid}`));
  // A process that was killed has left these.
  if (statOf(address.socket)) Deno.removeSync(address.socket);
  Deno.writeTextFileSync(address.log, "");

  const listener = owned.use(Deno.listen({ transport: "unix", path: address.socket }));
  const identity = () => [address.socket, address.root].map((path) => statOf(path)?.ino).join();
  const atStart = identity();
  const held = owned.move();
  return { listener, isReachable: () => identity() === atStart, [Symbol.dispose]: () => held.dispose() };
}
