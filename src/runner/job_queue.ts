import { Changes } from "../base/emitter.ts";
import type { Job } from "./plan/job.ts";

/** Hands out jobs in their order, but never two at a time that share a lock. */
export class JobQueue<Each extends Job> {
  readonly waiting: Each[];
  readonly #running = new Set<Each>();
  readonly #changes = new Changes();

  /** @param mayJoin What else keeps a job from running beside those. */
  constructor(jobs: Each[], readonly mayJoin: (job: Each, running: Each[]) => boolean = () => true) {
    this.waiting = [...jobs];
  }

  #isFree(job: Each): boolean {
    const locksOf = (some: Job) => some.flatMap(({ test }) => test?.locks ?? []);
    const [running, locks] = [[...this.#running], locksOf(job)];
    return this.mayJoin(job, running) &&
      (!locks.length || !running.flatMap(locksOf).some((lock) => locks.includes(lock)));
  }

  /** Does one job after another, until none is left or it must stop. */
  async work(isStopped: () => boolean, run: (job: Each) => Promise<void>): Promise<void> {
    while (this.waiting.length && !isStopped()) {
      const at = this.waiting.findIndex((job) => this.#isFree(job));
      if (at < 0) {
        await this.#changes.next();
        continue;
      }
      const [job] = this.waiting.splice(at, 1) as [Each];
      this.#running.add(job);
      await run(job).finally(() => {
        this.#running.delete(job);
        this.#changes.notify();
      });
    }
  }
}
