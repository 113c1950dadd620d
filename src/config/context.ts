/** What a spec's record says of the run around it. */
import { isDeepStrictEqual } from "node:util";
import type { Setting } from "../base/setting.ts";
import type { Json } from "../base/value_codec.ts";
import type { SpecRecord } from "../evidence/record.ts";
import type { Settings } from "./settings.ts";
import { countsIn, ROWS } from "./table.ts";

function recordedForm(row: Setting, value: unknown, { workspace, replay }: Settings): unknown {
  if (value === undefined) return undefined;
  if (row.toRecord) return row.toRecord(value, { isReplay: !!replay });
  if (row.isPath) return workspace.nameOf(value as string);
  // So that a setting that is added later does not change every digest.
  return isDeepStrictEqual(value, row.default ?? false) ? undefined : value;
}

/** The settings that can change what a spec does, with nothing in them that belongs to one folder or port. */
function behaviourOf(settings: Settings): Record<string, Json> {
  const { workspace, site, baseUrl } = settings;
  const { "/": siteFolder, ...siteMounts } = Object.fromEntries(
    Object.entries(site?.mounts ?? {}).map(([at, path]) => [at, workspace.nameOf(path)]),
  );
  const rows = ROWS.filter(([, row]) => countsIn(row, "record"));
  const all = {
    ...Object.fromEntries(rows.map(([key, row]) => [key, recordedForm(row, Reflect.get(settings, key), settings)])),
    suite: settings.suite,
    site: siteFolder,
    siteMounts,
    basePath: baseUrl && new URL(baseUrl).pathname,
  };
  const isSet = (value: unknown) => typeof value === "object" ? Object.keys(value!).length > 0 : value !== undefined;
  return Object.fromEntries(Object.entries(all).filter(([, value]) => isSet(value))) as Record<string, Json>;
}

export function contextOf(settings: Settings): SpecRecord["context"] {
  return { params: settings.params, settings: behaviourOf(settings), placeholders: {} };
}
