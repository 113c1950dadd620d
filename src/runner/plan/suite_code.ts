/** The code of a whole suite, which every shard records so that `merge` can tell that all had the same. */
import { identify } from "../../base/digest.ts";
import type { FileRecord, RunRecord } from "../../evidence/record.ts";
import { redactorFor } from "../../config/redaction.ts";
import { loadFile } from "./discover.ts";
import type { PlannedSpec } from "./job.ts";
import type { ModulePool } from "./module_pool.ts";

type SuiteCode = NonNullable<NonNullable<RunRecord["shard"]>["code"]>;

export async function suiteCode(specs: PlannedSpec[], pool: ModulePool): Promise<SuiteCode> {
  const files = new Map<string, FileRecord>();
  let isWhole = true;
  for (const { source, loaded } of new Map(specs.map((spec) => [spec.source.id, spec])).values()) {
    if (pool.signal.aborted) break;
    const bundle = (loaded ?? await loadFile(source, pool))?.bundle;
    isWhole &&= !!bundle;
    const found = bundle?.files ??
      await source.load().then((bytes) => [{ path: source.id, ...identify(bytes) }], () => []);
    for (const file of found) files.set(file.path, file);
  }
  const redactor = redactorFor(pool.settings);
  return {
    files: [...files.values()].map((file) => ({ ...file, path: redactor.withoutSecrets(file.path) })),
    isWhole: isWhole && !pool.signal.aborted,
  };
}
