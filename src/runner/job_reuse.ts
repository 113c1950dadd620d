/** Which specs of one job are reused. Even tests that share no variable may share what a server or a file remembers. */
import { messageOf } from "../base/errors.ts";
import type { Entry } from "../evidence/cache/store.ts";
import { hasWritten, planLiveCheck } from "../evidence/live/plan.ts";
import { attemptsOf, type SpecRecord } from "../evidence/record.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import type { Coverage } from "../tab/driver.ts";

/** Says of each spec of a group why it runs. */
type Miss = (id: string) => string;

/** Specs that are reused all together or not at all. */
export interface Group {
  ids: string[];
  find(): Promise<Entry[] | Miss>;
  restore(entry: Entry, folder: RunFolder): Promise<SpecRecord>;
  /** Takes each spec once it has run. @returns Why it was not stored, unless it was or it failed. */
  keep(spec: SpecRecord, folder: RunFolder, coverage?: Coverage): Promise<string | undefined>;
}

interface Turn {
  group: Group;
  found: Entry[] | Miss;
  restored?: Map<string, SpecRecord>;
}

export class JobReuse {
  readonly #turns = new Map<string, Turn>();
  /** Whether a spec has saved a file since the groups were looked up. */
  #hasSaved = false;
  /** The first spec that ran and wrote to a server. */
  #writer: string | undefined;

  private constructor(turns: Turn[], readonly onServerWrite: () => void) {
    for (const turn of turns) for (const id of turn.group.ids) this.#turns.set(id, turn);
  }

  /** @param onServerWrite Hears that what servers have answered so far may be out of date. */
  static async open(groups: Group[], onServerWrite: () => void): Promise<JobReuse> {
    const turns: Turn[] = await Promise.all(groups.map(async (group) => ({ group, found: await group.find() })));
    const lastToRun = turns.findLastIndex(({ found }) => !Array.isArray(found));
    for (const turn of turns.slice(0, Math.max(lastToRun, 0))) {
      if (Array.isArray(turn.found) && turn.found.some(({ live }) => live && hasWritten(live))) {
        turn.found = () => `it writes to a server, and ${turns[lastToRun]!.group.ids[0]} runs after it`;
      }
    }
    return new JobReuse(turns, onServerWrite);
  }

  /** As far as is known before the earlier specs have run. Undefined if it will be reused. */
  whyRuns(id: string): string | undefined {
    const { found } = this.#turns.get(id)!;
    return Array.isArray(found) ? undefined : found(id);
  }

  /** The results of a unit whose turn it is, if it is reused. */
  async take([id]: string[], folder: RunFolder): Promise<Map<string, SpecRecord> | undefined> {
    const turn = id === undefined ? undefined : this.#turns.get(id);
    if (!turn || turn.restored || !Array.isArray(turn.found)) return turn?.restored;
    if (this.#writer && turn.found.some(({ live }) => live)) {
      turn.found = () => `${this.#writer} ran before it, and wrote to a server`;
    } else if (this.#hasSaved) turn.found = await turn.group.find();
    if (!Array.isArray(turn.found)) return undefined;
    try {
      const restored = new Map<string, SpecRecord>();
      for (const entry of turn.found) restored.set(entry.id, await turn.group.restore(entry, folder));
      this.#hasSaved ||= turn.found.some(({ writes }) => writes.length);
      return turn.restored = restored;
    } catch (error) {
      turn.found = () => messageOf(error);
    }
  }

  /** Takes each spec once it has run, stores it if it may be, and says in it why it was not reused. */
  async finish(spec: SpecRecord, folder: RunFolder, coverage?: Coverage): Promise<void> {
    const attempts = attemptsOf(spec);
    // A spec that is not repeatable may have saved a baseline or a storage state.
    this.#hasSaved ||= attempts.some(({ writes, unrepeatable }) => writes.length || unrepeatable);
    if (attempts.some((attempt) => hasWritten(planLiveCheck(attempt)))) {
      this.#writer ??= spec.id;
      this.onServerWrite();
    }
    const refusal = await this.#turns.get(spec.id)!.group.keep(spec, folder, coverage);
    spec.cacheNote = refusal ? `Never reused: ${refusal}` : `Not reused: ${this.whyRuns(spec.id)}`;
  }
}
