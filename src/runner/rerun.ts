/** Runs a stored run's specs again, as they were run then. */
import { join } from "node:path";
import { createBackend } from "../drivers/backends.ts";
import { STDIN_ID } from "../evidence/file_evidence.ts";
import type { StoredRun } from "../evidence/read_run.ts";
import type { RunRecord } from "../evidence/record.ts";
import { blobReader } from "../evidence/run_folder.ts";
import { checkConfig, type Config } from "./config.ts";
import { fileSource, type SpecSource } from "./find_specs.ts";
import { runSpecs } from "./run.ts";
import { resolveSettings } from "./settings.ts";

/** A run folder may come from anywhere, so it is never a source of permissions, approvals or places to write. */
const FROM_THE_RECORD = [
  "site",
  "siteMounts",
  "timeout",
  "actionTimeout",
  "viewport",
  "seed",
  "clock",
  "volatile",
] as const;

function recordedConfig({ driver, specs }: RunRecord): Config {
  const { context: { params, settings }, baseUrl } = specs.find(({ baseUrl }) => baseUrl) ?? specs[0]!;
  const kept = Object.fromEntries(FROM_THE_RECORD.map((key) => [key, settings[key]]));
  const raw = { ...kept, driver, params, baseUrl: settings.site ? undefined : baseUrl };
  return checkConfig(JSON.parse(JSON.stringify(raw)), (key) => `"${key}" in the run's settings`);
}

export async function rerun(
  { folder, record }: StoredRun,
  { root, config, flags, cwd, signal }: {
    root: string;
    config: Config;
    flags: Config;
    cwd: string;
    signal: AbortSignal;
  },
): Promise<StoredRun> {
  const replaced: string[] = [...FROM_THE_RECORD, "baseUrl", "params", "out", "cache"];
  const current = Object.fromEntries(Object.entries(config).filter(([key]) => !replaced.includes(key)));
  // Pruning old runs could take the one that is being verified.
  const settings = {
    ...resolveSettings(root, { ...current, ...recordedConfig(record) }, flags, cwd),
    isOutDefault: false,
  };
  const sources = record.specs.map(({ id, source }): SpecSource =>
    id === STDIN_ID && source
      ? { id, load: () => blobReader(folder)(source.digest) }
      : fileSource(settings.workspace, join(settings.workspace.root, id))
  );
  await using backend = await createBackend(settings);
  return { folder: settings.out, record: await runSpecs(sources, { settings, backend, report() {}, signal }) };
}
