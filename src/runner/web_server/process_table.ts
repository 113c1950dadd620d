/** Finds the processes that one command has started, wherever they have moved. */

export interface Process {
  pid: number;
  parent: number;
  group: number;
  /** Whether it has inherited the command's mark in its environment. */
  isMarked: boolean;
}

function readOrEmpty(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return "";
  }
}

function fromProc(mark: string): Process[] {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
    const [, state, parent, group] = /^.*\) (\S) (\d+) (\d+)/s.exec(readOrEmpty(`/proc/${name}/stat`)) ?? [];
    if (!state || state === "Z") return [];
    const isMarked = readOrEmpty(`/proc/${name}/environ`).includes(mark);
    return [{ pid: Number(name), parent: Number(parent), group: Number(group), isMarked }];
  });
}

function fromPs(mark: string): Process[] {
  const { stdout } = new Deno.Command("/bin/ps", { args: ["-axwwE", "-o", "pid=,ppid=,pgid=,state=,command="] })
    .outputSync();
  return new TextDecoder().decode(stdout).split("\n").flatMap((line) => {
    const [, pid, parent, group] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/.exec(line) ?? [];
    if (!pid) return [];
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), isMarked: line.includes(mark) }];
  });
}

/** The living processes. @param mark An entry of the environment, as `NAME=value`. */
export function listProcesses(mark: string): Process[] {
  return Deno.build.os === "linux" ? fromProc(mark) : fromPs(mark);
}

/** The processes that `isRoot` picks, and all below them. */
export function treeOf(table: Process[], isRoot: (process: Process) => boolean): Set<number> {
  const tree = new Set(table.filter(isRoot).map(({ pid }) => pid));
  for (const member of tree) for (const { pid, parent } of table) if (parent === member) tree.add(pid);
  return tree;
}
