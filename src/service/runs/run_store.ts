/** Runs on disk. Only their summaries stay in memory. */
import { join } from "node:path";
import { type RunRecord, runRecordSchema } from "../../evidence/record.ts";
import type { RunSummary } from "../http/service.ts";
import { type Retention, Shelf, surplusOf } from "../state/shelf.ts";
import { CUT_OFF, type StoredRun, storedRunSchema, summaryOf } from "./stored_run.ts";

interface Ended {
  summary: RunSummary;
  bytes: number;
  /** Only if the disk would not take it. */
  unsaved?: { run: StoredRun; record: RunRecord | undefined };
}

export class RunStore {
  readonly runs: Shelf<StoredRun>;
  readonly #records: Shelf<RunRecord>;
  /** In the order in which they ended. */
  readonly #ended = new Map<string, Ended>();

  private constructor(stateFolder: string, readonly retention: Retention) {
    this.runs = new Shelf(join(stateFolder, "runs"), storedRunSchema);
    this.#records = new Shelf(join(stateFolder, "records"), runRecordSchema);
  }

  static async open(stateFolder: string, retention: Retention): Promise<RunStore> {
    const store = new RunStore(stateFolder, retention);
    const found: Ended[] = [];
    await store.#records.names();
    for (const id of await store.runs.names()) {
      const run = await store.runs.read(id);
      if (run?.id !== id) continue;
      if (run.status === "running") await store.#records.remove(id);
      found.push(run.status === "running" ? await store.#write({ ...run, ...CUT_OFF }) : store.#entryOf(run));
    }
    found.sort((a, b) => a.summary.startedAt.localeCompare(b.summary.startedAt));
    for (const entry of found) store.#ended.set(entry.summary.id, entry);
    await store.prune();
    return store;
  }

  #entryOf(run: StoredRun): Ended {
    return { summary: summaryOf(run), bytes: this.runs.sizeOf(run.id) + this.#records.sizeOf(run.id) };
  }

  /** The record goes first, so that a run that reads as ended has it. */
  async #write(run: StoredRun, record?: RunRecord): Promise<Ended> {
    const hasRecord = !record || await this.#records.save(run.id, () => record);
    const isSaved = await this.runs.save(run.id, () => run) && hasRecord;
    return { ...this.#entryOf(run), ...!isSaved && { unsaved: { run, record } } };
  }

  async keep(run: StoredRun, record: RunRecord | undefined): Promise<void> {
    this.#ended.set(run.id, await this.#write(run, record));
  }

  /** @returns The ids of the runs that went. */
  async prune(): Promise<string[]> {
    const ids = surplusOf([...this.#ended.values()].reverse(), this.retention).map(({ summary }) => summary.id);
    for (const id of ids) this.#ended.delete(id);
    for (const id of ids) await this.#records.remove(id).then(() => this.runs.remove(id));
    return ids;
  }

  summaries(): RunSummary[] {
    return [...this.#ended.values()].map(({ summary }) => summary);
  }

  /** Only an id that we gave out gets as far as the disk. */
  async read(id: string): Promise<StoredRun | undefined> {
    const entry = this.#ended.get(id);
    return entry && (entry.unsaved?.run ?? await this.runs.read(id));
  }

  async recordOf(id: string): Promise<RunRecord | undefined> {
    const entry = this.#ended.get(id);
    return entry && (entry.unsaved?.record ?? await this.#records.read(id));
  }
}
