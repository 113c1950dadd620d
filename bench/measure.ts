import { peakMemoryMiB } from "../src/bench/memory.ts";

export interface Contender {
  name: string;
  /** Given a worker count, or none for its default. */
  command(workers?: number): string[];
  /** The worker counts to choose the best from. Without them, it runs on its default. */
  choices?: number[];
  /** What its output must say, so that a run which did less is never timed. */
  says?: RegExp;
  /** The folder that it writes, if its size is to be reported. */
  output?: string;
}

export interface Result {
  name: string;
  workers?: number;
  seconds: number[];
  peakMiB: number;
  outputBytes?: number;
}

/** A file with two names counts once. */
function bytesIn(path: string, seen = new Set<number | null>()): number {
  const { isDirectory, size, ino } = Deno.statSync(path);
  if (isDirectory) {
    return [...Deno.readDirSync(path)].reduce((sum, { name }) => sum + bytesIn(`${path}/${name}`, seen), 0);
  }
  return seen.has(ino) ? 0 : (seen.add(ino), size);
}

async function runOnce(cwd: string, { name, command, says }: Contender, workers?: number, isWeighed = false) {
  const [program, ...args] = command(workers);
  const start = performance.now();
  const child = new Deno.Command(program!, {
    args,
    cwd,
    env: { CI: "", NO_COLOR: "1" },
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const ending = child.output();
  const peakMiB = isWeighed ? await peakMemoryMiB(child.pid, ending) : 0;
  const { success, stdout, stderr } = await ending;
  const seconds = (performance.now() - start) / 1000;
  const output = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  if (!success || (says && !says.test(output))) throw new Error(`${name} did not pass:\n${output}`);
  return { seconds, peakMiB };
}

async function bestWorkers(cwd: string, contender: Contender): Promise<number | undefined> {
  if (!contender.choices || contender.choices.length === 1) return contender.choices?.[0];
  let best = { workers: 0, seconds: Infinity };
  for (const workers of contender.choices) {
    const { seconds } = await runOnce(cwd, contender, workers);
    if (seconds < best.seconds) best = { workers, seconds };
  }
  return best.workers;
}

/** Memory comes from a run of its own, which also warms up. The timed runs take turns, so that drift hits all alike. */
export async function measure(cwd: string, contenders: Contender[], rounds: number): Promise<Result[]> {
  const results: Result[] = [];
  for (const contender of contenders) {
    const workers = await bestWorkers(cwd, contender);
    const { peakMiB } = await runOnce(cwd, contender, workers, true);
    const outputBytes = contender.output ? bytesIn(`${cwd}/${contender.output}`) : undefined;
    results.push({ name: contender.name, workers, seconds: [], peakMiB, outputBytes });
  }
  for (let round = 0; round < rounds; round++) {
    for (const [i, result] of results.entries()) {
      result.seconds.push((await runOnce(cwd, contenders[i]!, result.workers)).seconds);
    }
  }
  return results;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[sorted.length >> 1]! + sorted[(sorted.length - 1) >> 1]!) / 2;
}
