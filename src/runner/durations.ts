/** How long each spec of a workspace took when it last ran, so that the longest need not begin last. */
import { dirname, join } from "node:path";
import * as z from "zod";
import type { SpecRecord } from "../evidence/record.ts";
import { writeAtomically } from "../evidence/run_folder.ts";
import type { Job } from "./plan/job.ts";

const FORMAT = 1;
const schema = z.object({ format: z.literal(FORMAT), ms: z.record(z.string(), z.number()) });
/** Jobs that differ by less keep their order, which keeps a file's tests together. */
const GRAIN_MS = 1000;
const UNKNOWN_MS = 300;
/** Only specs that stand out are stored, so the file stays small. */
const LEAST_STORED_MS = 2 * UNKNOWN_MS;

export class Durations {
  private constructor(readonly path: string, readonly ms: Map<string, number>) {}

  /** Without a readable file, nothing is known. */
  static async read(workspaceRoot: string): Promise<Durations> {
    const path = join(workspaceRoot, ".tabspec", "durations.json");
    const stored = await Deno.readTextFile(path).then((text) => schema.parse(JSON.parse(text)).ms).catch(() => ({}));
    return new Durations(path, new Map(Object.entries(stored)));
  }

  /** One worker gains nothing by another order, and a run that stops early should stop at the same spec each time. */
  static async readIfOfUse(
    workspaceRoot: string,
    { jobs, workers, maxFailures }: { jobs: Job[]; workers: number; maxFailures?: number },
  ): Promise<Durations | undefined> {
    return workers > 1 && jobs.length > workers && !maxFailures ? await Durations.read(workspaceRoot) : undefined;
  }

  longestFirst<Each extends Job>(jobs: Each[]): Each[] {
    const grains = (job: Job) => job.reduce((sum, { id }) => sum + (this.ms.get(id) ?? UNKNOWN_MS), 0) / GRAIN_MS;
    return jobs.map((job) => ({ job, length: Math.floor(grains(job)) })).sort((a, b) => b.length - a.length)
      .map(({ job }) => job);
  }

  /** A workspace that cannot be written to just has no durations. */
  async update(specs: SpecRecord[]): Promise<void> {
    const timed = specs.filter(({ status, cached }) => status === "passed" && !cached);
    const changed = timed.filter(({ id, durationMs }) =>
      durationMs < LEAST_STORED_MS ? this.ms.delete(id) : this.ms.set(id, durationMs)
    );
    if (!changed.length) return;
    const text = `${JSON.stringify({ format: FORMAT, ms: Object.fromEntries(this.ms) })}\n`;
    await Deno.mkdir(dirname(this.path), { recursive: true }).then(() => writeAtomically(this.path, text))
      .catch(() => {});
  }
}
