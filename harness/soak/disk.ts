/** Two ways to make writes fail without filling a real disk. */
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join } from "node:path";

/** Set for the soak that runs in a mount namespace of its own. */
export const IN_NAMESPACE = "TABSPEC_SOAK_NAMESPACE";
export const UNSHARE = ["--mount", "--propagation", "private"];
const MOUNT = ["-t", "tmpfs", "-o", "size=192m", "soak"];

export function canMountPrivately() {
  const folder = Deno.makeTempDirSync();
  const { status } = spawnSync("unshare", [...UNSHARE, "mount", ...MOUNT, folder]);
  Deno.removeSync(folder);
  return status === 0;
}

/** The workspace, its cache, the run folder and TMPDIR all lie on it. */
function tmpfs(project) {
  const home = dirname(project.root);
  const ballast = join(home, "ballast");
  execFileSync("mount", [...MOUNT, home]);
  assert.notEqual(Deno.statSync(home).dev, Deno.statSync(dirname(home)).dev, "The tmpfs is not mounted");
  Deno.mkdirSync(project.tmp);
  return {
    wrap: (argv) => argv,
    fill() {
      using file = Deno.openSync(ballast, { create: true, append: true });
      const chunk = new Uint8Array(1 << 20);
      assert.throws(() => {
        while (true) file.writeSync(chunk);
      }, /No space left/);
    },
    free: () => Deno.writeTextFileSync(ballast, ""),
    [Symbol.dispose]: () => execFileSync("umount", ["--lazy", home]),
  };
}

/** Only the command and what it starts afterwards are limited. With SIGXFSZ ignored, their writes fail. */
function rlimit() {
  const limit = (pid, bytes) => {
    const { error, status, stderr } = spawnSync("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`], { encoding: "utf8" });
    assert(status === 0 || /No such process/.test(stderr), `Cannot run prlimit: ${error?.message ?? stderr}`);
  };
  return {
    wrap: (argv) => ["sh", "-c", `trap "" XFSZ; exec "$@"`, "sh", ...argv],
    fill: (pid) => pid && limit(pid, 0),
    free: (pid) => pid && limit(pid, "unlimited"),
    [Symbol.dispose]() {},
  };
}

export const DISKS = { tmpfs, rlimit };
