/** Does a run's evidence still hold? */
import { join } from "node:path";
import { identify } from "../base/digest.ts";
import { messageOf } from "../base/errors.ts";
import { memoize } from "../base/memoize.ts";
import type { Workspace } from "../base/workspace.ts";
import { blobsOf } from "./blobs.ts";
import { digestRun, digestSpec } from "./digests.ts";
import { currentDigest, inputFiles, isInWorkspace, staleFiles } from "./file_evidence.ts";
import type { StoredRun } from "./read_run.ts";
import { type SpecRecord, statusOfRun } from "./record.ts";
import { blobReader, RECORD_FILE } from "./run_folder.ts";
import { entriesOf } from "./runs_store.ts";

export interface Problem {
  /** `damaged` is about the run folder, `stale` about the workspace. */
  kind: "damaged" | "stale";
  file: string;
  detail: string;
  specs: string[];
}

export interface Verification {
  problems: Problem[];
  blobCount: number;
  fileCount: number;
  /** Inputs that have no file in the workspace to compare with. */
  unchecked: string[];
}

export async function verifyRun({ folder, record }: StoredRun, workspace: Workspace): Promise<Verification> {
  const problems = new Map<string, Problem>();
  const report = (kind: Problem["kind"], file: string, detail: string, spec?: string) => {
    const key = `${file} ${file === RECORD_FILE ? detail : ""}`;
    const problem = problems.get(key) ?? { kind, file, detail, specs: [] };
    if (spec !== undefined && !problem.specs.includes(spec)) problem.specs.push(spec);
    problems.set(key, problem);
  };
  const contentOf = memoize((file: string) => Deno.readFile(join(folder, file)).then(identify, () => undefined));
  const isIntact = async (file: string, expected: { digest: string; size?: number }, what: string, spec?: string) => {
    const found = await contentOf(file);
    const isSame = found?.digest === expected.digest && found.size === (expected.size ?? found.size);
    if (!isSame) report("damaged", file, `${found ? "does not match its digest" : "is missing"} (${what})`, spec);
    return isSame;
  };
  const digestOf = memoize((path: string) => currentDigest(workspace, path));

  const verifySpec = async (spec: SpecRecord) => {
    if (!spec.source?.redacted && spec.source?.digest !== spec.files.find(({ use }) => use === "spec")?.digest) {
      report("damaged", RECORD_FILE, "the source is not the spec that ran", spec.id);
    }
    let isWhole = true;
    for (const blob of blobsOf(spec)) {
      isWhole = await isIntact(`blobs/${blob.digest.slice("sha256:".length)}`, blob, blob.what, spec.id) && isWhole;
    }
    for (const shot of spec.screenshots) if (shot.file) await isIntact(shot.file, shot, "a screenshot", spec.id);
    // A damaged blob would make every digest over it look wrong too.
    const digests = isWhole ? await digestSpec(spec, blobReader(folder)) : spec.digests;
    for (const name of ["inputs", "steps", "network"] as const) {
      if (digests[name] !== spec.digests[name]) {
        report("damaged", RECORD_FILE, `the ${name} digest does not match the record`, spec.id);
      }
    }
    for (const { path, change } of await staleFiles(inputFiles(spec), digestOf)) report("stale", path, change, spec.id);
  };
  for (const spec of record.specs.flatMap((spec) => [...spec.attempts ?? [], spec])) {
    await verifySpec(spec).catch((error) =>
      report("damaged", RECORD_FILE, `the record makes no sense (${messageOf(error)})`, spec.id)
    );
  }
  if (digestRun(record.specs) !== record.digest) {
    report("damaged", RECORD_FILE, "the run's digest does not match its specs");
  }
  if (statusOfRun(record.specs) !== record.status) {
    report("damaged", RECORD_FILE, "the run's status does not match its specs");
  }

  const stored = (await entriesOf(join(folder, "blobs"))).filter(({ name }) => /^[0-9a-f]{64}$/.test(name));
  for (const { name } of stored) await isIntact(`blobs/${name}`, { digest: `sha256:${name}` }, "no spec names it");
  const files = record.specs.flatMap(inputFiles);
  const paths = (
    inWorkspace: boolean,
  ) => [...new Set(files.filter((file) => isInWorkspace(file) === inWorkspace).map(({ path }) => path))];
  return {
    problems: [...problems.values()],
    blobCount: stored.length,
    fileCount: paths(true).length,
    unchecked: paths(false),
  };
}
