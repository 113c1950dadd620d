/** Takes each run from its request to its place on disk. */
import { Changes, type Emitter } from "../../base/emitter.ts";
import { Progress } from "../../base/progress.ts";
import { quote } from "../../base/text.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";
import type { Settings } from "../../config/settings.ts";
import { HttpError } from "../http/answers.ts";
import type { Change, RunRequest, Runs, RunSummary, RunView } from "../http/service.ts";
import type { ThreadService } from "../threads/thread_service.ts";
import { checkSpec, type Done, execute, type Work } from "./execute.ts";
import type { NamedTabs } from "./named_tabs.ts";
import { RunOutput } from "./run_output.ts";
import type { RunQueue } from "./run_queue.ts";
import type { RunStore } from "./run_store.ts";
import { CANCELLED, CUT_OFF, type Ending, endingOf, failureOf, type StoredRun, summaryOf } from "./stored_run.ts";

export interface RunParts {
  settings: Settings;
  redactor: Redactor;
  store: RunStore;
  queue: RunQueue;
  tabs: NamedTabs;
  threads: ThreadService;
  changes: Emitter<{ change: Change }>;
  stopping: AbortSignal;
}

class LiveRun {
  readonly cancelling = new AbortController();
  readonly changes = new Changes();
  readonly ended = Promise.withResolvers<void>();
  readonly output: RunOutput;
  final: StoredRun | undefined;

  constructor(readonly summary: RunSummary, redactor: Redactor, onOutput: (run: LiveRun) => void) {
    this.output = new RunOutput(redactor, () => onOutput(this));
  }

  readonly now = (): StoredRun => this.final ?? { ...this.summary, output: this.output.text };
}

export type RunNews = { event: "output"; data: { text: string } } | { event: "status"; data: object };

function statusNews(run: StoredRun): RunNews {
  return { event: "status", data: { ...summaryOf(run), value: run.value, error: run.error } };
}

export class RunService implements Runs, AsyncDisposable {
  readonly #live = new Map<string, LiveRun>();

  constructor(readonly parts: RunParts) {}

  checkSpec(path: string): Promise<string> {
    return checkSpec(path, this.parts.settings);
  }

  async start({ code, params, tab, thread, callId, owner, ...request }: RunRequest) {
    const { threads, tabs, queue, store, redactor, stopping } = this.parts;
    const spec = request.spec === undefined ? undefined : await this.checkSpec(request.spec);
    const call = thread && callId ? await threads.findCall(thread, callId) : undefined;
    if (stopping.aborted) throw new HttpError(503, "Cannot take the run: the service is stopping", "Start it again");

    using held = new DisposableStack();
    if (thread) threads.checkRoom(thread);
    const named = tab === undefined ? undefined : held.use(tabs.reserve(tab, thread)).tab;
    const { turn, mustWait } = held.use(queue.enter(named));
    const id = crypto.randomUUID();
    const facts = { spec, tab, thread, origin: call?.origin, owner, startedAt: new Date().toISOString() };
    const run = new LiveRun({ id, status: "running", exitCode: null, ...facts }, redactor, (run) => {
      store.runs.saveSoon(id, run.now);
      this.#announce(run);
    });
    if (mustWait) run.summary.queued = true;
    this.#live.set(id, run);
    const earlyReads = spec === undefined ? call?.takeEarlyReads() : undefined;
    const saved = Promise.all([store.runs.save(id, run.now), thread && threads.addRun(thread, run.now)]);
    const signal = AbortSignal.any([run.cancelling.signal, stopping]);
    const work = { code, spec, params, tab: named, earlyReads, output: run.output, signal };
    this.#see(run, work, saved.then(() => turn), held.move());
    this.#announce(run);
    await saved;
    return { id, status: "running" as const };
  }

  #announce({ summary: { id, thread }, changes }: LiveRun): void {
    changes.notify();
    this.parts.changes.emit("change", { kind: "run", id });
    if (thread) this.parts.threads.touch(thread);
  }

  async #see(run: LiveRun, work: Work, turn: Promise<void>, held: Disposable): Promise<void> {
    const { tabs, store, threads, redactor, settings, stopping, changes } = this.parts;
    const { summary, output } = run;
    let done: Done | undefined;
    let ending: Ending;
    try {
      using waiting = new Progress(work.signal);
      await waiting.race(turn);
      if (summary.queued) {
        delete summary.queued;
        this.#announce(run);
      }
      done = await execute(tabs, work);
      ending = endingOf(done.record);
    } catch (error) {
      ending = work.signal.aborted ? CANCELLED : failureOf(error);
    }
    if (ending.status === "interrupted" && stopping.aborted) ending = CUT_OFF;
    await work.earlyReads?.close();
    const { queued: _, ...facts } = summary;
    const ended = {
      ...facts,
      ...ending,
      error: ending.error && redactor.prose(ending.error),
      durationMs: Date.now() - Date.parse(summary.startedAt),
      output: output.end(),
      folder: done && settings.workspace.nameOf(done.folder),
    };
    // Whoever hears that it has ended finds it on disk, and its place free.
    const final = run.final = await store.keep(ended, done?.record);
    held[Symbol.dispose]();
    this.#announce(run);
    if (summary.thread) await threads.settleRun(summary.thread, final);
    for (const id of await store.prune()) changes.emit("change", { kind: "run", id });
    this.#live.delete(summary.id);
    run.ended.resolve();
  }

  async #find(id: string, owner?: string): Promise<StoredRun> {
    const run = this.#live.get(id)?.now() ?? await this.parts.store.read(id);
    if (run && (owner === undefined || run.owner === owner)) return run;
    throw new HttpError(404, `There is no run ${quote(id)}`, "Use the id that starting it gave. Old runs are removed");
  }

  async get(id: string, owner?: string): Promise<RunView> {
    const { folder: _f, blobBytes: _b, ...run } = await this.#find(id, owner);
    return { ...run, record: run.status !== "running" && await this.parts.store.recordOf(id) || null };
  }

  async cancel(id: string, owner?: string): Promise<RunView> {
    await this.#find(id, owner);
    const run = this.#live.get(id);
    run?.cancelling.abort(new Error("cancelled"));
    await run?.ended.promise;
    return await this.get(id, owner);
  }

  list(owner?: string): Promise<RunSummary[]> {
    const live = [...this.#live.values()].map(({ summary, final }) => final ? summaryOf(final) : summary);
    const all = [...this.parts.store.summaries().filter(({ id }) => !this.#live.has(id)), ...live];
    const wanted = all.filter((run) => owner === undefined || run.owner === owner);
    return Promise.resolve(wanted.sort((a, b) => a.startedAt.localeCompare(b.startedAt)).reverse());
  }

  async folderOf(id: string, owner?: string): Promise<string | undefined> {
    return this.parts.store.folderOf(await this.#find(id, owner));
  }

  /** Its output from the start, and its status. A slow reader gets larger pieces, and costs nothing. */
  async follow(id: string): Promise<(progress: Progress) => AsyncGenerator<RunNews>> {
    const live = this.#live.get(id);
    const first = await this.#find(id);
    return async function* (progress) {
      if (!live || first.status !== "running") {
        if (first.output) yield { event: "output", data: { text: first.output } };
        return yield statusNews(first);
      }
      yield statusNews(first);
      if (first.queued) {
        await progress.until(live.changes, () => !live.now().queued);
        if (!live.final) yield statusNews(live.now());
      }
      for (let sent = 0; !live.final || sent < live.output.length;) {
        await progress.until(live.changes, () => !!live.final || sent < live.output.length);
        const text = live.output.since(sent);
        sent = live.output.length;
        if (text) yield { event: "output", data: { text } };
      }
      yield statusNews(live.final);
    };
  }

  /** For after `stopping`, which interrupts them. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#live.values()].map(({ ended }) => ended.promise));
  }
}
