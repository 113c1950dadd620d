/** Takes one spec's page states, and keeps its calls from changing a page that is being looked at. */
import { messageOf } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { Keeping, TracePlan } from "../../protocol/tracing.ts";
import { type TakenState, takeState } from "../../tab/page_state.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Target } from "../../tab/target.ts";
import { Film } from "./film.ts";

const PATIENCE_MS = 3000;
const UNANSWERED = { leftOut: `the page did not answer in ${PATIENCE_MS} ms` };

export type Taking = Promise<TakenState | { leftOut: string }>;

/** Work under way that calls may have to wait for. */
class Hold {
  /** Absent when there is nothing to wait for. */
  pending: Promise<unknown> | undefined;

  add(work: Promise<unknown>): void {
    const all = this.pending = Promise.allSettled([this.pending, work]).then(() => {
      if (this.pending === all) this.pending = undefined;
    });
  }
}

export class Tracer {
  /** Calls that change something wait for these. */
  readonly looks: Hold = new Hold();
  /** Actions that have yet to begin. Every later call waits for them, so that calls still begin in the order made. */
  readonly turns: Hold = new Hold();
  readonly film: Film | undefined;
  /** Tabs that still owe an answer. Asking again would cost every step the whole wait. */
  readonly #silent = new WeakSet<Tab>();
  readonly #ended = new AbortController();

  constructor(readonly recorder: Recorder, readonly plan: TracePlan = {}) {
    this.film = plan.film && new Film(recorder);
  }

  /** Never rejects. */
  async take(tab: Tab, target?: Target): Taking {
    if (tab.closed.aborted) return { leftOut: "the tab was closed" };
    if (this.#silent.has(tab)) return UNANSWERED;
    const progress = new Progress(AbortSignal.any([tab.closed, this.#ended.signal]));
    const taking = progress.race(takeState(tab, progress, target))
      .catch((error) => ({ leftOut: this.recorder.redactor.prose(messageOf(error)) }))
      .finally(() => (this.#silent.delete(tab), progress[Symbol.dispose]()));
    const taken = await attemptWithin(PATIENCE_MS, () => taking);
    if (!taken) this.#silent.add(tab);
    return taken ?? UNANSWERED;
  }

  noteStep(step: number, states: Promise<Awaited<Taking>[]>): void {
    this.looks.add(states.then(([before, after]) => this.recorder.noteSnapshots(step, before!, after!)));
  }

  /** Waits for the states under way, and drops what the plan does not keep. */
  async finish(lastTab: Tab, hasFailed: boolean): Promise<void> {
    const isKept = (keeping: Keeping) => keeping === "always" || (!!keeping && hasFailed);
    this.film?.stop();
    await Promise.all([this.looks.pending, isKept(this.plan.film) && this.film?.keep(lastTab)]);
    this.#ended.abort();
    if (this.plan.states && !isKept(this.plan.states)) this.recorder.dropSnapshots();
  }
}
