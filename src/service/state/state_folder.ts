import { join } from "node:path";
import { EnvironmentError, messageOf } from "../../base/errors.ts";

/**
 * Takes the first state folder of the workspace that no other server has. The system lets go of the lock however we
 * end, so whatever is unfinished in a folder that we get was cut off.
 *
 * @throws {EnvironmentError}
 */
export function claimStateFolder(workspaceRoot: string): Disposable & { path: string } {
  for (let n = 1;; n++) {
    const path = join(workspaceRoot, ".tabspec", n === 1 ? "service" : `service-${n}`);
    try {
      Deno.mkdirSync(join(workspaceRoot, ".tabspec"), { recursive: true });
      Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
      const lock = Deno.openSync(join(path, "lock"), { create: true, write: true });
      if (lock.tryLockSync(true)) return { path, [Symbol.dispose]: () => lock.close() };
      lock.close();
    } catch (error) {
      throw new EnvironmentError(`Cannot keep runs and threads in ${path}: ${messageOf(error)}`, {
        next: "Serve from a workspace that you can write to",
      });
    }
  }
}
