/** A system program that the engine needs, from its start to its end. */
import { ProcessGroup } from "../../base/cleanup.ts";
import { EnvironmentError } from "../../base/errors.ts";
import { attemptWithin } from "../../base/progress.ts";

export const INSTALL_ADVICE = "On Debian or Ubuntu, run `apt-get install gjs gir1.2-webkit2-4.1 xvfb`. " +
  "Or use `--engine chromium`.";

const KEPT_ERROR_CHARACTERS = 2000;
const LAST_WORDS_MS = 200;

export class Program implements AsyncDisposable {
  readonly child: Deno.ChildProcess;
  /** Resolves with how it ended and the last that it wrote, once all that it started has been ended too. */
  readonly ended: Promise<string>;
  readonly #group: ProcessGroup;
  #errors = "";

  constructor(name: string, args: string[], env: Record<string, string>) {
    try {
      const streams = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
      this.child = new Deno.Command(name, { args, env, clearEnv: true, detached: true, ...streams }).spawn();
    } catch (cause) {
      throw new EnvironmentError(`The WebKit engine needs ${name}, which cannot be started`, {
        next: INSTALL_ADVICE,
        cause,
      });
    }
    this.#group = new ProcessGroup(this.child.pid, this.child.status);
    const drained = this.#keepErrors();
    this.ended = this.child.status.then(async ({ code, signal }) => {
      await attemptWithin(LAST_WORDS_MS, () => drained);
      return `${name} ended with ${signal ?? `code ${code}`}\n${this.#errors.trim()}`.trim();
    });
  }

  async #keepErrors(): Promise<void> {
    for await (const text of this.child.stderr.pipeThrough(new TextDecoderStream())) {
      this.#errors = (this.#errors + text).slice(-KEPT_ERROR_CHARACTERS);
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#group.kill();
    await this.ended;
    if (!this.child.stdin.locked) await this.child.stdin.abort();
  }
}
