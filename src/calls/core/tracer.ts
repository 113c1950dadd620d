/** Takes one spec's page states, and keeps its calls from changing a page that is being looked at. */
import { messageOf } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { Keeping, TracePlan } from "../../protocol/tracing.ts";
import { statesOf, type TakenState } from "../../tab/page_state.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Target } from "../../tab/target.ts";
import { Film } from "./film.ts";

const PATIENCE_MS = 3000;
/** How long the state after an action waits for the next action, whose state before is then the same. */
const SHARING_MS = 15;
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
  #isUntouched: boolean;
  readonly #ended = new AbortController();
  #due: { tab: Tab; target?: Target; onTaking(state: Taking): void; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(readonly recorder: Recorder, readonly plan: TracePlan = {}, { hasNewTab = false } = {}) {
    this.#isUntouched = hasNewTab;
    this.film = plan.film && new Film(recorder);
  }

  /** Never rejects. */
  async take(tab: Tab, target?: Target): Taking {
    return (await this.#takeFor(tab, [target]))[0]!;
  }

  async #takeFor(tab: Tab, targets: (Target | undefined)[]): Promise<Awaited<Taking>[]> {
    const none = (why: { leftOut: string }) => targets.map(() => why);
    if (tab.closed.aborted) return none({ leftOut: "the tab was closed" });
    if (this.#silent.has(tab)) return none(UNANSWERED);
    const progress = new Progress(AbortSignal.any([tab.closed, this.#ended.signal]));
    const taking = progress.race(statesOf(tab, progress, targets))
      .catch((error) => none({ leftOut: this.recorder.redactor.prose(messageOf(error)) }))
      .finally(() => (this.#silent.delete(tab), progress[Symbol.dispose]()));
    const taken = await attemptWithin<Awaited<Taking>[]>(PATIENCE_MS, () => taking);
    if (!taken) this.#silent.add(tab);
    return taken ?? none(UNANSWERED);
  }

  /** @returns Whether the spec began in a new tab, and no action has come before. */
  noteAction(): boolean {
    const isFirst = this.#isUntouched;
    this.#isUntouched = false;
    return isFirst;
  }

  /** Its turn comes after all the states that were asked for earlier. */
  takeBefore(tab: Tab, target?: Target): Taking {
    const due = this.#due?.tab === tab && !this.turns.pending && !this.looks.pending && this.#claimDue();
    if (!due) {
      this.takeDue();
      return Promise.all([this.turns.pending, this.looks.pending]).then(() => this.take(tab, target));
    }
    const both = this.#takeFor(tab, [due.target, target]);
    due.onTaking(both.then(([after]) => after!));
    return both.then(([, before]) => before!);
  }

  takeAfter(tab: Tab, target: Target | undefined, onTaking: (state: Taking) => void): void {
    this.takeDue();
    this.#due = { tab, target, onTaking, timer: setTimeout(() => this.takeDue(), SHARING_MS) };
  }

  /** Takes the state after the latest action now, if that is still waiting. */
  takeDue(): void {
    const due = this.#claimDue();
    due?.onTaking(this.take(due.tab, due.target));
  }

  #claimDue() {
    const due = this.#due;
    clearTimeout(due?.timer);
    this.#due = undefined;
    return due;
  }

  noteStep(step: number, states: Promise<Awaited<Taking>[]>): void {
    this.looks.add(states.then(([before, after]) => this.recorder.noteSnapshots(step, before!, after!)));
  }

  /** Waits for the states under way, and drops what the plan does not keep. */
  async finish(lastTab: Tab, hasFailed: boolean): Promise<void> {
    const isKept = (keeping: Keeping) => keeping === "always" || (!!keeping && hasFailed);
    this.film?.stop();
    this.takeDue();
    await Promise.all([this.looks.pending, isKept(this.plan.film) && this.film?.keep(lastTab)]);
    this.#ended.abort();
    if (this.plan.states && !isKept(this.plan.states)) this.recorder.dropSnapshots();
  }
}
