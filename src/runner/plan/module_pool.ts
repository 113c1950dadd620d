import type { Gates } from "../../evidence/gates.ts";
import type { Bundle } from "../../bundle/mod.ts";
import type { Settings } from "../../config/settings.ts";
import { ModuleProcess } from "../../spec/module_process.ts";

/** Keeps loaded modules for the tests that will need them, so that few are loaded twice. */
export class ModulePool implements AsyncDisposable {
  /** With the repeat that each has served, since every repeat starts from a fresh module. */
  readonly #idle = new Map<ModuleProcess, number>();
  readonly #alive = new Set<ModuleProcess>();

  constructor(readonly settings: Settings, readonly gates: Gates, readonly signal: AbortSignal) {}

  take(bundle: Bundle, repeat = 1): ModuleProcess {
    const [idle] =
      [...this.#idle].find(([each, served]) => each.bundle === bundle && served === repeat && !each.sandbox.death) ??
        [];
    if (idle) this.#idle.delete(idle);
    const process = idle ?? new ModuleProcess(bundle, this.settings, this.gates, this.signal);
    this.#alive.add(process);
    return process;
  }

  /** No more are kept than there are workers. */
  giveBack(process: ModuleProcess, repeat = 1): void {
    if (this.#idle.size < this.settings.workers && !process.sandbox.death) this.#idle.set(process, repeat);
    else this.end(process);
  }

  /** Ends the idle processes that no test is waiting for. */
  keepOnly(isWanted: (bundle: Bundle, repeat: number) => boolean): void {
    for (const [process, repeat] of this.#idle) if (!isWanted(process.bundle, repeat)) this.end(process);
  }

  async end(process: ModuleProcess): Promise<void> {
    this.#idle.delete(process);
    await process[Symbol.asyncDispose]();
    this.#alive.delete(process);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#alive].map((process) => this.end(process)));
  }
}
