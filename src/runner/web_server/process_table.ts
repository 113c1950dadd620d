/** Finds the processes that one command has started, wherever they have moved. */

export interface Process {
  pid: number;
  parent: number;
  group: number;
  /** Its id and when it started. The id alone may be given to another. */
  identity: string;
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
    const stat = readOrEmpty(`/proc/${name}/stat`);
    const [, state, parent, group, start] = /^.*\) (\S) (\d+) (\d+)(?: \S+){16} (\d+)/s.exec(stat) ?? [];
    if (!state || state === "Z") return [];
    const isMarked = readOrEmpty(`/proc/${name}/environ`).includes(mark);
    return [{
      pid: Number(name),
      parent: Number(parent),
      group: Number(group),
      identity: `${name} ${start}`,
      isMarked,
    }];
  });
}

function fromPs(mark: string): Process[] {
  const args = ["-axwwE", "-o", "pid=,ppid=,pgid=,state=,lstart=,command="];
  const { stdout } = new Deno.Command("/bin/ps", { args, env: { LC_ALL: "C" } }).outputSync();
  return new TextDecoder().decode(stdout).split("\n").flatMap((line) => {
    const [, pid, parent, group, start] = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(.{24})/.exec(line) ?? [];
    if (!pid) return [];
    const identity = `${pid} ${start}`;
    return [{
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      identity,
      isMarked: line.includes(mark),
    }];
  });
}

/** The living processes. @param mark An entry of the environment, as `NAME=value`. */
export function listProcesses(mark: string): Process[] {
  return Deno.build.os === "linux" ? fromProc(mark) : fromPs(mark);
}

/** What is provably one command's, from one look at the table to the next. */
export class Family {
  #known = new Set<string>();

  /**
   * Those that are marked or were found before, and all that are below them or in their groups.
   *
   * @param freshGroup The command's group, at a moment when its id cannot have passed to another.
   */
  find(table: Process[], freshGroup?: number): Process[] {
    const members = new Set(
      table.filter(({ identity, group, isMarked }) => isMarked || group === freshGroup || this.#known.has(identity)),
    );
    // The command has a session of its own, which no stranger's process or group can join.
    for (const { pid, group } of members) {
      for (const other of table) if (other.parent === pid || other.group === group) members.add(other);
    }
    this.#known = new Set([...members].map(({ identity }) => identity));
    return [...members];
  }
}
