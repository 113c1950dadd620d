/** Makes sure that our processes and temporary folders go when we do, however we go. */
import { tmpdir } from "node:os";
import { join } from "node:path";

// Its input ends when this process does, even by SIGKILL. Whatever is still listed then is ended and removed.
const WATCHDOG = `
groups=" "; folder=
while read -r verb item; do
  case $verb in
    add) groups="$groups$item " ;;
    drop) groups="\${groups%% $item *} \${groups#* $item }" ;;
    folder) folder=$item ;;
  esac
done
for group in $groups; do kill -s KILL -- "-$group"; done
[ -z "$folder" ] || rm -rf -- "$folder" || { sleep 1; rm -rf -- "$folder"; }
`;

let watchdog: WritableStreamDefaultWriter<Uint8Array> | undefined;
let scratch: string | undefined;

function tellWatchdog(line: string): void {
  if (!watchdog) {
    const child = new Deno.Command("/bin/sh", {
      args: ["-c", WATCHDOG],
      stdin: "piped",
      stdout: "null",
      stderr: "null",
      detached: true,
    }).spawn();
    child.unref();
    watchdog = child.stdin.getWriter();
  }
  watchdog.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
}

/** A process that we started, detached, together with all that it starts. */
export class ProcessGroup {
  #ended = false;

  constructor(readonly pid: number) {
    tellWatchdog(`add ${pid}`);
  }

  /** Ends what is left of the group. Only the first call acts, since the id may be reused afterwards. */
  kill(): void {
    if (this.#ended) return;
    this.#ended = true;
    try {
      Deno.kill(-this.pid, "SIGKILL");
    } catch { /* It has ended by itself. */ }
    tellWatchdog(`drop ${this.pid}`);
  }
}

export function isRunning(pid: number): boolean {
  try {
    Deno.kill(pid, 0);
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.NotFound);
  }
}

export async function removeQuietly(path: string): Promise<void> {
  await Deno.remove(path, { recursive: true }).catch(() => {});
}

/** Removes the entries of `folder` that are named `<prefix><pid>-…` after a process that is gone. */
async function sweepOrphans(folder: string, prefix: string): Promise<void> {
  try {
    for await (const { name } of Deno.readDir(folder)) {
      const pid = name.startsWith(prefix) && /^(\d+)-\w+$/.exec(name.slice(prefix.length))?.[1];
      if (pid && !isRunning(Number(pid))) await removeQuietly(join(folder, name));
    }
  } catch { /* The next start tries again. */ }
}

const SCRATCH_PREFIX = "tabspec-";
let sweeping: Promise<void> | undefined;

/** A new private folder, for a profile or downloads, that does not outlive this process. */
export function makeScratchFolder(purpose: string): string {
  if (!scratch) {
    scratch = Deno.makeTempDirSync({ prefix: `${SCRATCH_PREFIX}${Deno.pid}-` });
    tellWatchdog(`folder ${scratch}`);
    sweeping = sweepOrphans(tmpdir(), SCRATCH_PREFIX);
  }
  return Deno.makeTempDirSync({ dir: scratch, prefix: `${purpose}-` });
}

export async function removeScratchFolders(): Promise<void> {
  const folder = scratch;
  scratch = undefined;
  await Promise.all([folder && removeQuietly(folder), sweeping]);
}
