/** The settings that can change a verdict, beyond those that a spec's record has. */
import { isLoopback } from "../base/loopback.ts";
import type { Json } from "../base/value_codec.ts";
import { redactorFor } from "./redaction.ts";
import type { Settings } from "./settings.ts";
import { countsIn, keysWhere } from "./table.ts";

/** The settings in specs' records in which shards may differ all the same. */
export const FREE_AMONG_SHARDS: string[] = keysWhere((row) => countsIn(row, "record") && !countsIn(row, "shards"));

/** Zero and false say the same as no value, and are left out like it. */
function settingsFor(place: "cache" | "shards", settings: Settings): Record<string, Json> {
  const keys: string[] = keysWhere((row) => countsIn(row, place) && !countsIn(row, "record"));
  const entries = Object.entries(settings).filter(([key, value]) => value && keys.includes(key));
  return Object.fromEntries(entries) as Record<string, Json>;
}

export function settingsForReuse(settings: Settings): Record<string, Json> {
  return settingsFor("cache", settings);
}

/** Each shard may start the application for itself, on a port of its own. */
function placeOf(baseUrl: string): string {
  const { protocol, hostname, host } = new URL(baseUrl);
  return `${protocol}//${isLoopback(hostname) ? "localhost" : host}`;
}

export function settingsForShards(settings: Settings): Record<string, Json> {
  const { baseUrl, repeatEach } = settings;
  return settingsFor("shards", {
    ...settings,
    baseUrl: baseUrl && placeOf(baseUrl).replace(/(?<=\/\/).*/, (host) => redactorFor(settings).withoutSecrets(host)),
    repeatEach: repeatEach === 1 ? undefined : repeatEach,
  });
}
