/** A browser tool as an agent meets it, and the count of what that costs. */
import type { Job, Step, Target } from "./jobs.ts";

export interface Cost {
  calls: number;
  /** Of the answers. */
  characters: number;
  seconds: number;
}

export abstract class Tool implements AsyncDisposable {
  readonly cost: Cost = { calls: 0, characters: 0, seconds: 0 };
  /** Every answer, for whoever wonders where the characters go. */
  readonly answers: string[] = [];
  #snapshot = "";

  /** Does the steps in as few calls as the tool allows. @returns Its last answer, which has the snapshot if asked. */
  protected abstract play(steps: Step[], andLook: boolean): Promise<string>;
  /** Asks for the response of the request that failed. */
  protected abstract investigate(): Promise<unknown>;
  abstract [Symbol.asyncDispose](): Promise<void>;

  protected async counted(call: () => Promise<string>): Promise<string> {
    const start = performance.now();
    const answer = await call();
    this.cost.seconds += (performance.now() - start) / 1000;
    this.cost.calls++;
    this.cost.characters += answer.length;
    this.answers.push(answer);
    return answer;
  }

  /** @param prefix What the tool wants before a ref. */
  protected selectorOf({ line, css }: Target, prefix = ""): string {
    const refs = this.#snapshot.split("\n").filter((each) => line?.test(each)).map((each) => /\bref=(\w+)/.exec(each));
    const ref = refs.find(Boolean)?.[1];
    if (ref || css) return ref ? prefix + ref : css!;
    throw new Error(`No line matches ${line} in:\n${this.#snapshot}`);
  }

  async do({ rounds, cause }: Job): Promise<void> {
    for (const steps of rounds) this.#snapshot = await this.play(steps, steps !== rounds.at(-1));
    const isKnown = () => !cause || this.answers.some((answer) => answer.includes(cause));
    if (!isKnown()) await this.investigate();
    if (!isKnown()) throw new Error(`No answer has "${cause}":\n${this.answers.join("\n")}`);
  }
}

/** @returns All that it printed, as a shell shows it. */
export async function inShell(cwd: string, [program, ...args]: string[], env = {}): Promise<string> {
  const command = new Deno.Command(program!, { args, cwd, env: { NO_COLOR: "1", ...env }, stdin: "null" });
  const { success, stdout, stderr } = await command.output();
  const output = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
  if (!success) throw new Error(`${program} ${args.join(" ")} failed:\n${output}`);
  return output;
}
