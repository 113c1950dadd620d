/** The system's own lock, taken on a folder itself: it leaves no file behind, and ends with its process. */
import { EnvironmentError, messageOf, UsageError } from "../base/errors.ts";

/** Makes the run folder `path`, or a folder in it. @throws {UsageError} @throws {EnvironmentError} */
export async function makeRunFolder(path: string, folder: string = path): Promise<void> {
  try {
    await Deno.mkdir(folder, { recursive: true });
  } catch (error) {
    const isFile = error instanceof Deno.errors.NotADirectory || error instanceof Deno.errors.AlreadyExists;
    const [Kind, cause] = isFile ? [UsageError, "a file is in the way"] : [EnvironmentError, messageOf(error)];
    throw new Kind(`Cannot write the run to ${path}: ${cause}`, { next: "Choose another folder with --out" });
  }
}

/** Keeps other runs out of `path`, which it makes if need be. @throws {UsageError} If one is in there. */
export async function claimRunFolder(path: string): Promise<Disposable> {
  await makeRunFolder(path);
  using held = new DisposableStack();
  // Some network file systems have no locks, and a run must still be possible there.
  const isOurs = await Deno.open(path).then((folder) => held.use(folder).tryLock(true)).catch(() => true);
  if (isOurs) return held.move();
  throw new UsageError(`Cannot write the run to ${path}: another run is writing there`, {
    next: "Wait for it to end, or choose another --out",
  });
}

/** Runs `work` once no other process is doing so for `path`. */
export async function inTurn(path: string, work: () => Promise<void>): Promise<void> {
  using folder = await Deno.open(path);
  await folder.lock(true).catch(() => {});
  await work();
}
