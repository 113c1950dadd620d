/** Runs a stored run's specs again, as they were run then. */
import { join, resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { isInside, realPath } from "../base/workspace.ts";
import { createBackend } from "../drivers/backends.ts";
import { STDIN_ID } from "../evidence/file_evidence.ts";
import type { StoredRun } from "../evidence/read_run.ts";
import { fileOf, type RunRecord } from "../evidence/record.ts";
import type { Redactor } from "../evidence/redaction/redactor.ts";
import { blobReader } from "../evidence/run_folder.ts";
import { checkConfig, type Config } from "../config/config.ts";
import { fileSource, type SpecSource } from "./find_specs.ts";
import { redactorFor } from "../config/redaction.ts";
import { restoreParams, restoreSource, restoreText, secretsForRerun } from "./rerun_secrets.ts";
import { runSpecs } from "./run.ts";
import { resolveSettings } from "../config/settings.ts";
import { keysWhere } from "../config/table.ts";
import { WebServers } from "./web_server/mod.ts";

/** A run folder may come from anywhere, so it is never a source of permissions, approvals or places to write. */
const FROM_THE_RECORD = keysWhere(({ rerun }) => rerun === "recorded");

function recordedConfig(record: RunRecord, config: Config, redactor: Redactor): Config {
  const { driver, specs } = record;
  const { context: { settings }, baseUrl } = specs.find(({ baseUrl }) => baseUrl) ?? specs[0]!;
  const kept = Object.fromEntries(FROM_THE_RECORD.map((key) => [key, settings[key]]));
  const params = restoreParams(record, config.params, redactor);
  const raw = {
    ...kept,
    driver,
    params,
    retries: specs.reduce((most, { attempts = [] }) => Math.max(most, attempts.length), 0),
    repeatEach: specs.reduce((most, { repeat = 1 }) => Math.max(most, repeat), 1),
    baseUrl: settings.site ? undefined : baseUrl && restoreText(baseUrl, redactor),
  };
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
  if (!record.specs.length) return { folder, record };
  if (record.specs.some(({ context }) => context.settings.suite)) {
    throw new UsageError(
      "Cannot run it again from its record: it is a run of tabspec test, whose code has your rights",
      {
        next: "Run tabspec test again, and compare the two runs with tabspec diff",
      },
    );
  }
  const replaced: string[] = keysWhere(({ rerun }) => rerun);
  const current = Object.fromEntries(Object.entries(config).filter(([key]) => !replaced.includes(key)));
  const secrets = secretsForRerun(record, [...config.secrets ?? [], ...flags.secrets ?? []]);
  const redactor = redactorFor({ secrets, redact: true });
  // Pruning old runs could take the one that is being verified.
  const settings = {
    ...resolveSettings(root, { ...current, ...recordedConfig(record, config, redactor) }, flags, cwd),
    isOutDefault: false,
  };
  const isNamed = flags.replay || (config.replay && resolve(root, config.replay) === settings.replay);
  if (settings.replay && !isNamed && !isInside(settings.workspace.root, realPath(settings.replay))) {
    throw new UsageError("Cannot run it again: its recordings are outside the workspace", {
      next: `If they are yours, add --replay ${settings.replay}`,
    });
  }
  const files = new Map(record.specs.map((spec) => [fileOf(spec), spec.source]));
  const ids = new Set(record.specs.map(({ id }) => id));
  const sources = [...files].map(([id, source]): SpecSource =>
    id === STDIN_ID && source
      ? { id, load: async () => restoreSource(await blobReader(folder)(source.digest), redactor) }
      : fileSource(settings.workspace, join(settings.workspace.root, id))
  );
  await using backend = await createBackend(settings);
  await using servers = new WebServers();
  const run = () => runSpecs(sources, { settings, backend, report() {}, signal, ids });
  return { folder: settings.out, record: await servers.during(settings, signal, run) };
}
