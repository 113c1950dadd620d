/** One REPL session. Its cells run in a worker, so that one which loops holds up nothing else. */
import { join } from "node:path";
import pLimit from "p-limit";
import { assetText } from "../../base/assets.ts";
import { removeQuietly } from "../../base/cleanup.ts";
import type { App } from "../app.ts";
import { LATE, within } from "../timing.ts";
import type { Workspace } from "../workspace.ts";
import { callNative } from "./calls/mod.ts";
import { NativeError } from "./native_error.ts";
import { SessionTabs } from "./tabs.ts";
import type { Line, NativeRequest, ToWorker } from "./wire.ts";
import { WorkerProcess } from "./worker_process.ts";

const IDLE_MS = 30 * 60_000;
/** A worker that takes longer to give up its cell is in a loop. */
const CANCEL_MS = 1000;
const ENDED = "Error: The REPL session has ended";
const LOST = "Error: The REPL's process has died, so the session has lost its variables";

export interface Identity {
  name?: string;
  owner?: string;
  workspace: Workspace;
  cwd?: string;
}

export class Session {
  readonly cwd: string;
  readonly #folder: string;
  readonly #tabs: SessionTabs;
  readonly #queue = pLimit(1);
  #worker: WorkerProcess | undefined;
  #cell: { output: Line[]; finish(error?: string): void } | undefined;
  #lastUse = performance.now();
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #ending: Promise<void> | undefined;

  constructor(app: App, readonly identity: Identity, readonly onEnd: () => void) {
    this.#folder = join(app.folder, `repl-${crypto.randomUUID()}`);
    Deno.mkdirSync(this.#folder, { mode: 0o700 });
    this.cwd = identity.cwd ?? this.#folder;
    this.#tabs = new SessionTabs(app, identity.workspace, this.#folder, (name, payload) => {
      this.#post({ type: "event", name, json: JSON.stringify(payload) });
    });
  }

  /** Running or waiting. */
  get cellCount(): number {
    return this.#queue.activeCount + this.#queue.pendingCount;
  }

  get idleSeconds(): number {
    return Math.floor((performance.now() - this.#lastUse) / 1000);
  }

  #post(message: ToWorker): void {
    this.#worker?.post(message);
  }

  #startWorker(): void {
    const worker: WorkerProcess = this.#worker = new WorkerProcess((message) => {
      if (worker !== this.#worker) return;
      if (message.type === "call") this.#answer(worker, message);
      else if (message.type === "print") this.#cell?.output.push(message.line);
      else this.#cell?.finish(message.error);
    });
    worker.ended.then(() => worker === this.#worker ? this.#stopWorker(LOST) : undefined);
    const isStrict = this.#tabs.app.dialect.hasStrictRepl;
    const setup = { cwd: this.cwd, folder: this.#folder, isStrict, api: assetText("host_repl_api.js") };
    this.#post({ type: "setup", setup });
  }

  async #stopWorker(reason: string): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    this.#cell?.finish(reason);
    worker?.kill();
    await worker?.ended;
  }

  async #answer(worker: WorkerProcess, { id, name, json }: NativeRequest): Promise<void> {
    const reply = await callNative(this.#tabs, name, JSON.parse(json)).then(
      (result): ToWorker => ({ type: "result", id, json: JSON.stringify(result) }),
      (error): ToWorker => {
        const { code, name, message } = NativeError.from(error);
        return { type: "failure", id, code, name, message };
      },
    );
    if (worker === this.#worker) this.#post(reply);
  }

  #touch(): void {
    this.#lastUse = performance.now();
    clearTimeout(this.#idleTimer);
    if (!this.#ending) this.#idleTimer = setTimeout(() => this.#cell ? this.#touch() : this.end(), IDLE_MS);
  }

  run(code: string, timeoutMs: number, maxOutput: number): Promise<{ output: Line[]; error?: string }> {
    this.#touch();
    return this.#queue(async () => {
      const output: Line[] = [];
      if (this.#ending) return { output, error: ENDED };
      if (!this.#worker) this.#startWorker();
      const { promise: done, resolve: finish } = Promise.withResolvers<string | undefined>();
      this.#cell = { output, finish };
      this.#post({ type: "cell", code, maxOutput });
      const outcome = await within(timeoutMs, done);
      const error = outcome === LATE
        ? `Error: The cell timed out after ${timeoutMs} ms${await this.#cancel(done)}`
        : outcome;
      this.#cell = undefined;
      this.#touch();
      return { output, error };
    });
  }

  /** @returns What there is to add to the error. */
  async #cancel(done: Promise<unknown>): Promise<string> {
    this.#post({ type: "cancel" });
    if (await within(CANCEL_MS, done) !== LATE) return "";
    await this.#stopWorker("");
    return ". It was in a loop, so the session has lost its variables";
  }

  end(): Promise<void> {
    return this.#ending ??= this.#end();
  }

  async #end(): Promise<void> {
    this.onEnd();
    clearTimeout(this.#idleTimer);
    await Promise.all([this.#stopWorker(ENDED), this.#tabs[Symbol.asyncDispose]()]);
    await removeQuietly(this.#folder);
  }
}
