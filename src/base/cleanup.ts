/** Makes sure that our processes and temporary folders go when we do, however we go, and that nothing else does. */
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

// Its input ends when this process does, even by SIGKILL. Whatever is still listed then is ended and removed.
// A group is listed with the time at which its leader started: a leader of another age has only been given the same id.
export const WATCHDOG = `
set -f
age() {
  age=
  if [ -d /proc/self ]; then
    read -r stat < "/proc/$1/stat" && set -- \${stat##*) } && age=\${20}
  else
    age=$(ps -o lstart= -p "$1" | tr -cd '[:alnum:]')
  fi
}
groups=; folder=
while IFS= read -r line; do
  item=\${line#* }
  case $line in
    add*) age "$item"; groups="$groups $item:$age" ;;
    drop*) kept=; for group in $groups; do [ "\${group%:*}" = "$item" ] || kept="$kept $group"; done; groups=$kept ;;
    folder*) folder=$(printf %b "$item") ;;
  esac
done
for group in $groups; do
  age "\${group%:*}"
  if [ -z "$age" ] || [ "$age" = "\${group#*:}" ]; then kill -s KILL -- "-\${group%:*}"; fi
done
[ -z "$folder" ] || rm -rf -- "$folder" || { sleep 1; rm -rf -- "$folder"; }
`;

let watchdog: WritableStreamDefaultWriter<Uint8Array> | undefined;

function tellWatchdog(verb: "add" | "drop" | "folder", item: string | number): void {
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
  // Cut at a line feed, a path would name another folder.
  const escaped = `${item}`.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");
  watchdog.write(new TextEncoder().encode(`${verb} ${escaped}\n`)).catch(() => {});
}

/**
 * A process that we started, detached, together with all that it starts. Its id is ours only until we have heard of its
 * exit, so the rest of the group is ended at that moment and the id is never used again.
 */
export class ProcessGroup {
  #ended = false;

  constructor(readonly pid: number, exited: Promise<unknown>) {
    tellWatchdog("add", pid);
    exited.then(() => isRunning(pid) ? this.#forget() : this.kill());
  }

  kill(): void {
    if (this.#ended) return;
    try {
      Deno.kill(-this.pid, "SIGKILL");
    } catch { /* It has ended by itself. */ }
    this.#forget();
  }

  #forget(): void {
    if (!this.#ended) tellWatchdog("drop", this.pid);
    this.#ended = true;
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

const SCRATCH_PREFIX = "tabspec-";
/** A file in each scratch folder. Its owner holds a lock on it, which the system lets go of however that ends. */
const MARK_FILE = ".tabspec-scratch";

/** It names its folder, so a copy that someone keeps under another name is not marked. */
function markFor(folder: string): string {
  return JSON.stringify({ format: 1, folder: basename(folder) });
}

async function removeIfOrphaned(folder: string): Promise<void> {
  const path = join(folder, MARK_FILE);
  const { isFile, uid } = await Deno.lstat(path);
  if (!isFile || uid !== Deno.uid() || await Deno.readTextFile(path) !== markFor(folder)) return;
  using mark = await Deno.open(path, { write: true });
  if (mark.tryLockSync(true)) await removeQuietly(folder);
}

async function sweepOrphans(): Promise<void> {
  for (const { name, isDirectory } of await Array.fromAsync(Deno.readDir(tmpdir())).catch(() => [])) {
    if (isDirectory && name.startsWith(SCRATCH_PREFIX)) await removeIfOrphaned(join(tmpdir(), name)).catch(() => {});
  }
}

let scratch: { folder: string; mark?: Deno.FsFile } | undefined;
let sweeping: Promise<void> | undefined;

/** A new private folder, for a profile or downloads, that does not outlive this process. */
export function makeScratchFolder(purpose: string): string {
  if (!scratch) {
    const { folder } = scratch = { folder: Deno.makeTempDirSync({ prefix: `${SCRATCH_PREFIX}${Deno.pid}-` }) };
    tellWatchdog("folder", folder);
    // Locked before it says anything, or another start could take it for an orphan's.
    const mark = Deno.openSync(join(folder, MARK_FILE), { createNew: true, write: true });
    scratch = { folder, mark };
    mark.lockSync(true);
    mark.writeSync(new TextEncoder().encode(markFor(folder)));
    sweeping = sweepOrphans();
  }
  return Deno.makeTempDirSync({ dir: scratch.folder, prefix: `${purpose}-` });
}

export async function removeScratchFolders(): Promise<void> {
  const { folder, mark } = scratch ?? {};
  scratch = undefined;
  await Promise.all([folder && removeQuietly(folder), sweeping]);
  mark?.close();
}
