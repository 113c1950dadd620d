/** What a spec's record says of the run around it. */
import type { Json } from "../base/value_codec.ts";
import type { SpecRecord } from "../evidence/record.ts";
import type { Settings } from "./settings.ts";

const TAKEN_AS_THEY_ARE = ["timeout", "actionTimeout", "viewport", "seed", "clock", "volatile", "permissions"] as const;

/** The settings that can change what a spec does, with nothing in them that belongs to one folder or port. */
function behaviourOf(settings: Settings): Record<string, Json> {
  const { workspace, site, baseUrl, screenshotDir } = settings;
  const { "/": siteFolder, ...siteMounts } = Object.fromEntries(
    Object.entries(site?.mounts ?? {}).map(([at, path]) => [at, workspace.nameOf(path)]),
  );
  const basePath = baseUrl && new URL(baseUrl).pathname;
  const paths = {
    site: siteFolder,
    siteMounts,
    basePath,
    screenshotDir: screenshotDir && workspace.nameOf(screenshotDir),
  };
  const all = {
    ...paths,
    ...Object.fromEntries(TAKEN_AS_THEY_ARE.map((key) => [key, settings[key]])),
    // The order of the rules matters, and an object's would be lost.
    approvals: Object.entries(settings.approvals),
    secrets: settings.secrets.toSorted(),
    redact: settings.redact ? undefined : false,
    replay: settings.replay && workspace.nameOf(settings.replay),
    ignoreParams: settings.replay && settings.ignoreParams,
    ignoreFields: settings.replay && settings.ignoreFields,
    fullyParallel: settings.fullyParallel || undefined,
    allowHosts: settings.allowHosts,
    snapshotDir: settings.snapshotDir && workspace.nameOf(settings.snapshotDir),
    updateSnapshots: settings.updateSnapshots || undefined,
    screenshotTolerance: settings.screenshotTolerance,
    failOnPageError: settings.failOnPageError || undefined,
  };
  // What is not set is left out, so that a setting that is added later does not change every digest.
  const isSet = (value: unknown) => typeof value === "object" ? Object.keys(value!).length > 0 : value !== undefined;
  return Object.fromEntries(Object.entries(all).filter(([, value]) => isSet(value))) as Record<string, Json>;
}

export function contextOf(settings: Settings): SpecRecord["context"] {
  return { params: settings.params, settings: behaviourOf(settings), placeholders: {} };
}
