import { type SandboxOptions, SandboxProcess } from "./process.ts";

/** Starts script processes ahead of need. None is ever used twice. */
export class SandboxPool implements AsyncDisposable {
  readonly #spares: SandboxProcess[] = [];

  constructor(readonly options: SandboxOptions) {}

  /** Has at least `count` processes waiting. */
  warm(count: number): void {
    while (this.#spares.length < count) this.#spares.push(new SandboxProcess(this.options));
  }

  take(): SandboxProcess {
    for (let spare; (spare = this.#spares.shift());) if (!spare.death) return spare;
    return new SandboxProcess(this.options);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#spares.splice(0).map((spare) => spare[Symbol.asyncDispose]()));
  }
}
