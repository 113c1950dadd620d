/** Writes the HTML report: a page with the list of specs, and their details in scripts that it loads on demand. */
import { clip } from "../../base/text.ts";
import { compareSides } from "./differences.ts";
import { type Chunk, DATA_FOLDER, isFailure, type ReportIndex, type SpecSummary, statusOf } from "./model.ts";
import { reportPage } from "./page.ts";
import { Previewer } from "./previews.ts";
import { ReportFolder } from "./report_folder.ts";
import { dataScript, StateFiles } from "./state_files.ts";
import type { Subject } from "./subject.ts";

/** Small enough to load at once, and large enough that a CI artifact has few files. */
const CHUNK_CHARS = 512 * 1024;
const REMARK_CHARS = 240;
const SEARCH_CHARS = 8000;

export interface WrittenReport {
  /** The path of `index.html`. */
  page: string;
  specCount: number;
  damagedBlobs: number;
}

function summarize({ id, records, difference }: Chunk["specs"][number], chunk: number): SpecSummary {
  const present = records.filter((record) => record !== null);
  const differs = difference !== undefined && difference.verdict !== "same";
  const goes = present.flatMap((record) => record.flaky ? record.attempts ?? [] : [record]);
  const errors = goes.flatMap(({ error }) => error ? [clip(error.message.split("\n", 1)[0]!, REMARK_CHARS)] : []);
  const messages = goes.flatMap(({ error }) => error ? [error.message] : []);
  // Search goes word by word, so each is needed once.
  const words = [...new Set(messages.join(" ").split(/\s+/))].join(" ").slice(0, SEARCH_CHARS);
  return {
    id,
    statuses: records.map((record) => record && statusOf(record)),
    tags: [...new Set(present.flatMap(({ tags }) => tags ?? []))],
    differs,
    cached: present.some(({ cached }) => cached),
    durationMs: present.at(-1)!.durationMs,
    remarks: [...differs ? [difference.summary] : [], ...new Set(errors)],
    words: words || undefined,
    pageErrors: Math.max(...present.map(({ pageErrors }) => pageErrors.length)) || undefined,
    chunk,
  };
}

/** What needs attention comes first. */
function rank({ statuses, differs }: SpecSummary): number {
  if (statuses.some(isFailure)) return differs ? 0 : 1;
  if (differs) return 2;
  if (statuses.includes("flaky")) return 3;
  return statuses.includes("interrupted") ? 4 : statuses.includes("passed") ? 5 : 6;
}

/** @throws {UsageError} If `out` holds something that the report would replace. @throws {EnvironmentError} */
export async function writeReport(subject: Subject, out: string): Promise<WrittenReport> {
  const folder = await ReportFolder.create(out);
  const publish = async (bytes: Uint8Array, extension: string) =>
    `${DATA_FOLDER}/${await folder.put(bytes, extension)}`;
  const publishText = (text: string) => folder.put(dataScript(text), "js");
  const previewers = subject.runs.map((run) => new Previewer(run.folder, publish, publishText));
  const stateFiles = new StateFiles(folder);
  const byId = subject.runs.map(({ record }) => new Map(record.specs.map((spec) => [spec.id, spec])));
  const ids = [...new Set(byId.flatMap((specs) => [...specs.keys()]))].sort();

  const specs: SpecSummary[] = [];
  const chunks: string[] = [];
  const emptyChunk = (): Chunk => ({ specs: [], previews: subject.runs.map(() => ({})) });
  let [chunk, chars] = [emptyChunk(), 0];
  for (const id of ids) {
    const records = byId.map((specs) => specs.get(id) ?? null);
    const entry = { id, records, difference: records.length > 1 ? await compareSides(subject, records) : undefined };
    for (const [side, record] of records.entries()) {
      if (record) await stateFiles.add(subject.runs[side]!.folder, record);
      const shared = chunk.previews[side]!;
      for (const [digest, preview] of Object.entries(record ? await previewers[side]!.previewsOf(record) : {})) {
        if (!shared[digest] && preview.kind === "text") chars += preview.text.length;
        shared[digest] = preview;
      }
    }
    chunk.specs.push(entry);
    specs.push(summarize(entry, chunks.length));
    chars += JSON.stringify(entry).length;
    if (chars < CHUNK_CHARS && id !== ids.at(-1)) continue;
    chunks.push(await folder.put(dataScript(JSON.stringify(chunk)), "js"));
    [chunk, chars] = [emptyChunk(), 0];
  }

  const index: ReportIndex = {
    kind: subject.kind,
    runs: subject.runs.map(({ name, record: { specs: _, ...run } }) => ({ ...run, name })),
    specs: specs.sort((a, b) => rank(a) - rank(b)),
    chunks,
    picker: stateFiles.picker,
    damagedBlobs: previewers.reduce((sum, { damaged }) => sum + damaged.size, 0),
  };
  return {
    page: await folder.finish(await reportPage(index)),
    specCount: ids.length,
    damagedBlobs: index.damagedBlobs,
  };
}
