import { VERSION } from "../base/version.ts";
import { digestRun } from "../evidence/digests.ts";
import { RUN_FORMAT, type RunRecord, type SpecRecord, statusOfRun } from "../evidence/record.ts";

/** The record of a run that ends now. */
export function runRecordOf(
  specs: SpecRecord[],
  { driver, startedAt, browser, shard }: {
    driver: string;
    startedAt: Date;
    browser: string | undefined;
    shard?: RunRecord["shard"];
  },
): RunRecord {
  return {
    format: RUN_FORMAT,
    driver,
    status: statusOfRun(specs),
    digest: digestRun(specs),
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    versions: { tabspec: VERSION, browser },
    shard,
    specs,
  };
}
