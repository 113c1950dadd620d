/** The process that runs a session's cells. A thread would not do: Deno cannot end one that loops. */
import { assetPath } from "../../base/assets.ts";
import { ProcessGroup } from "../../base/cleanup.ts";
import { LineSplitter } from "../../base/lines.ts";
import type { FromWorker, ToWorker } from "./wire.ts";

const FLAGS = ["--no-config", "--no-lock", "--no-npm", "--allow-read", "--allow-write", "--allow-env", "--allow-sys"];

export class WorkerProcess {
  /** Resolves once it has ended, for whatever reason. */
  readonly ended: Promise<unknown>;
  readonly #group: ProcessGroup;
  readonly #writer: WritableStreamDefaultWriter<Uint8Array>;

  constructor(onMessage: (message: FromWorker) => void) {
    const args = ["run", ...FLAGS, assetPath("host_repl_worker.js")];
    const streams = { stdin: "piped", stdout: "piped", stderr: "null" } as const;
    const child = new Deno.Command(Deno.execPath(), { args, detached: true, ...streams }).spawn();
    this.#group = new ProcessGroup(child.pid, child.status);
    this.#writer = child.stdin.getWriter();
    const read = async () => {
      const splitter = new LineSplitter(Infinity);
      for await (const chunk of child.stdout) for (const line of splitter.push(chunk)) onMessage(JSON.parse(line));
    };
    this.ended = Promise.all([read().catch(() => this.kill()), child.status])
      .then(() => this.#writer.abort()).catch(() => {});
  }

  post(message: ToWorker): void {
    // A write fails only when the process has ended.
    this.#writer.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)).catch(() => {});
  }

  kill(): void {
    this.#group.kill();
  }
}
