/** Runs on disk. Only their summaries stay in memory. */
import { join } from "node:path";
import type { Workspace } from "../../base/workspace.ts";
import { type RunRecord, runRecordSchema } from "../../evidence/record.ts";
import type { RunSummary } from "../http/service.ts";
import { type Retention, Shelf, surplusOf } from "../state/shelf.ts";
import { KeptBlobs } from "./kept_blobs.ts";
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
  readonly #blobs: KeptBlobs;
  /** In the order in which they ended. */
  readonly #ended = new Map<string, Ended>();

  private constructor(stateFolder: string, readonly retention: Retention, readonly workspace: Workspace) {
    this.runs = new Shelf(join(stateFolder, "runs"), storedRunSchema);
    this.#records = new Shelf(join(stateFolder, "records"), runRecordSchema);
    this.#blobs = new KeptBlobs(join(stateFolder, "blobs"));
  }

  static async open(stateFolder: string, retention: Retention, workspace: Workspace): Promise<RunStore> {
    const store = new RunStore(stateFolder, retention, workspace);
    const found: Ended[] = [];
    await store.#records.names();
    for (const id of await store.runs.names()) {
      const run = await store.runs.read(id);
      if (run?.id === id) found.push(await store.#takeOver(run));
    }
    found.sort((a, b) => a.summary.startedAt.localeCompare(b.summary.startedAt));
    for (const entry of found) store.#ended.set(entry.summary.id, entry);
    await store.prune();
    return store;
  }

  /** For a run that an earlier server left. Earlier releases kept no blobs, so those that remain are kept now. */
  async #takeOver(run: StoredRun): Promise<Ended> {
    if (run.status === "running") {
      await this.#removeEvidence(run.id);
      return await this.#write({ ...run, ...CUT_OFF });
    }
    const record = run.blobBytes === undefined && await this.#records.read(run.id);
    return record ? await this.#write(await this.#withBlobs(run, record)) : this.#entryOf(run);
  }

  async #withBlobs(run: StoredRun, record: RunRecord | undefined): Promise<StoredRun> {
    if (!record || !run.folder) return run;
    return { ...run, blobBytes: await this.#blobs.keep(run.id, record, this.workspace.absolute(run.folder)) };
  }

  async #removeEvidence(id: string): Promise<void> {
    await Promise.all([this.#records.remove(id), this.#blobs.remove(id)]);
  }

  #entryOf(run: StoredRun): Ended {
    const bytes = this.runs.sizeOf(run.id) + this.#records.sizeOf(run.id) + (run.blobBytes ?? 0);
    return { summary: summaryOf(run), bytes };
  }

  /** The record goes first, so that a run that reads as ended has it. */
  async #write(run: StoredRun, record?: RunRecord): Promise<Ended> {
    const hasRecord = !record || await this.#records.save(run.id, () => record);
    const isSaved = await this.runs.save(run.id, () => run) && hasRecord;
    return { ...this.#entryOf(run), ...!isSaved && { unsaved: { run, record } } };
  }

  /** @returns The run as it is kept. */
  async keep(ended: StoredRun, record: RunRecord | undefined): Promise<StoredRun> {
    const run = await this.#withBlobs(ended, record);
    this.#ended.set(run.id, await this.#write(run, record));
    return run;
  }

  /** The folder that has its blobs, unless it never began. */
  folderOf({ id, folder, blobBytes }: StoredRun): string | undefined {
    return blobBytes === undefined ? folder && this.workspace.absolute(folder) : this.#blobs.folderOf(id);
  }

  /** @returns The ids of the runs that went. */
  async prune(): Promise<string[]> {
    const ids = surplusOf([...this.#ended.values()].reverse(), this.retention).map(({ summary }) => summary.id);
    for (const id of ids) this.#ended.delete(id);
    for (const id of ids) await this.#removeEvidence(id).then(() => this.runs.remove(id));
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
