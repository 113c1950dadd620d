/** Is a run folder as it was written? */
import { join } from "node:path";
import { identify } from "../base/digest.ts";
import { messageOf } from "../base/errors.ts";
import { memoize } from "../base/memoize.ts";
import { blobsOf } from "./blobs.ts";
import { digestRun, digestSpec } from "./digests.ts";
import type { StoredRun } from "./read_run.ts";
import { attemptsOf, type SpecRecord, statusOfRun } from "./record.ts";
import { blobName, blobReader, RECORD_FILE } from "./run_folder.ts";
import { entriesOf } from "./runs_store.ts";
import { breachesOf } from "./seal.ts";

export interface Damage {
  /** Within the run folder. */
  file: string;
  detail: string;
  spec?: string;
}

export async function findDamage({ folder, record }: StoredRun): Promise<{ damage: Damage[]; blobCount: number }> {
  const damage: Damage[] = breachesOf(record).map((breach) => ({ file: RECORD_FILE, ...breach }));
  const inRecord = (detail: string, spec?: string) => damage.push({ file: RECORD_FILE, detail, spec });
  const contentOf = memoize((file: string) => Deno.readFile(join(folder, file)).then(identify, () => undefined));
  const isIntact = async (file: string, expected: { digest: string; size?: number }, what: string, spec?: string) => {
    const found = await contentOf(file);
    const isSame = found?.digest === expected.digest && found.size === (expected.size ?? found.size);
    if (!isSame) damage.push({ file, detail: `${found ? "does not match its digest" : "is missing"} (${what})`, spec });
    return isSame;
  };

  const checkSpec = async (spec: SpecRecord) => {
    if (!spec.source?.redacted && spec.source?.digest !== spec.files.find(({ use }) => use === "spec")?.digest) {
      inRecord("the source is not the spec that ran", spec.id);
    }
    let isWhole = true;
    for (const blob of blobsOf(spec)) {
      isWhole = await isIntact(blobName(blob.digest), blob, blob.what, spec.id) && isWhole;
    }
    for (const shot of spec.screenshots) if (shot.file) await isIntact(shot.file, shot, "a screenshot", spec.id);
    // A damaged blob would make every digest over it look wrong too.
    const digests = isWhole ? await digestSpec(spec, blobReader(folder)) : spec.digests;
    for (const name of ["inputs", "steps", "network"] as const) {
      if (digests[name] !== spec.digests[name]) inRecord(`the ${name} digest does not match the record`, spec.id);
    }
  };
  for (const spec of record.specs.flatMap(attemptsOf)) {
    await checkSpec(spec).catch((error) => inRecord(`the record makes no sense (${messageOf(error)})`, spec.id));
  }
  if (digestRun(record.specs) !== record.digest) inRecord("the run's digest does not match its specs");
  if (statusOfRun(record.specs) !== record.status) inRecord("the run's status does not match its specs");

  for (const [file, digest] of Object.entries(record.seal?.files ?? {})) {
    await isIntact(file, { digest }, "the seal names it");
  }
  const stored = (await entriesOf(join(folder, "blobs"))).filter(({ name }) => /^[0-9a-f]{64}$/.test(name));
  for (const { name } of stored) await isIntact(blobName(name), { digest: `sha256:${name}` }, "no spec names it");
  return { damage, blobCount: stored.length };
}
