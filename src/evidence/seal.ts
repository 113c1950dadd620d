/** The seal of a run: hashes over all of its record and files. It knows no field by name, so it covers new ones too. */
import { digestOfJson } from "./digests.ts";
import type { RunRecord, Seal } from "./record.ts";

/** The specs count by their hashes, so that a broken seal can name the spec. */
function digestOfWhole(record: RunRecord, seal: Omit<Seal, "digest">): string {
  return digestOfJson({ ...record, specs: undefined, seal: { ...seal, digest: undefined } });
}

/**
 * Format 1 stays as it is: to seal shards while merging them would vouch for fields that nothing has checked.
 *
 * @param files The digest of each file of the run folder, by its path there.
 */
export function sealed(record: RunRecord, files: Seal["files"]): RunRecord {
  if (record.format === 1) return record;
  const parts = { specs: record.specs.map(digestOfJson), files };
  return { ...record, seal: { digest: digestOfWhole(record, parts), ...parts } };
}

export interface Breach {
  detail: string;
  spec?: string;
}

/** Where a record is not what was sealed. Its files are not read. */
export function breachesOf(record: RunRecord): Breach[] {
  const { format, seal, specs } = record;
  if (!seal) return format === 1 ? [] : [{ detail: "its seal is missing" }];
  try {
    const now = specs.map(digestOfJson);
    const known = new Set(seal.specs);
    const breaches: Breach[] = specs.filter((_, i) => !known.has(now[i]!))
      .map(({ id }) => ({ detail: "a spec's record is not as it was sealed", spec: id }));
    if (now.length !== seal.specs.length || (!breaches.length && now.join() !== seal.specs.join())) {
      breaches.push({ detail: "the list of specs is not as it was sealed" });
    }
    if (digestOfWhole(record, seal) !== seal.digest) breaches.push({ detail: "the run is not as it was sealed" });
    return breaches;
  } catch {
    // Such as 1e999, which JSON can spell and no run writes.
    return [{ detail: "it holds a value that cannot have been sealed" }];
  }
}
