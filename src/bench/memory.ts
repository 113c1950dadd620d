/** The memory of a process and all that it has started. */

const SAMPLE_MS = 100;

interface Listed {
  pid: number;
  parent: number;
  /** Reads its memory in KiB. */
  kib(): number;
}

/** Pages that processes share are split among them, so that the sum is what the machine really spends. */
function listOnLinux(): Listed[] {
  const read = (pid: number, name: string) => {
    try {
      return Deno.readTextFileSync(`/proc/${pid}/${name}`);
    } catch {
      return "";
    }
  };
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter(Boolean).map((pid) => ({
    pid,
    parent: Number(/\) \S (\d+)[^)]*$/.exec(read(pid, "stat"))?.[1]),
    kib: () => Number(/^Pss:\s*(\d+)/m.exec(read(pid, "smaps_rollup"))?.[1] ?? 0),
  }));
}

/** Resident sizes, which count a shared page once for each process. */
function listByPs(): Listed[] {
  const { stdout } = new Deno.Command("ps", { args: ["-A", "-o", "pid=,ppid=,rss="] }).outputSync();
  return new TextDecoder().decode(stdout).trim().split("\n").map((line) => {
    const [pid, parent, kib] = line.trim().split(/\s+/).map(Number) as [number, number, number];
    return { pid, parent, kib: () => kib };
  });
}

export function treeMemoryMiB(root: number): number {
  const all = Deno.build.os === "linux" ? listOnLinux() : listByPs();
  const below = (process: Listed): number =>
    all.filter(({ parent }) => parent === process.pid).reduce((sum, child) => sum + below(child), process.kib());
  const top = all.find(({ pid }) => pid === root);
  return top ? below(top) / 1024 : 0;
}

/** Sampling costs time, so it belongs in a run that is not timed. */
export async function peakMemoryMiB(root: number, during: Promise<unknown>): Promise<number> {
  let peak = treeMemoryMiB(root);
  const timer = setInterval(() => peak = Math.max(peak, treeMemoryMiB(root)), SAMPLE_MS);
  await during.finally(() => clearInterval(timer));
  return peak;
}
