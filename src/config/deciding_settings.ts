/** The settings that can change a verdict, beyond those that a spec's record has. */
import { isLoopback } from "../base/loopback.ts";
import type { Json } from "../base/value_codec.ts";
import type { Config } from "./config.ts";
import { redactorFor } from "./redaction.ts";
import type { Settings } from "./settings.ts";

/**
 * Every setting must be here, so that a new one cannot be forgotten.
 *
 * - `record`: it is in each spec's record, or the run's, and so in the cache's key and equal among shards.
 * - `reuse`: it is in the cache's key. Each shard's machine may have its own.
 * - `shards`: it is equal among shards. It changes nothing of a spec that passes at its first go.
 * - `both`: it is in the cache's key, and equal among shards.
 * - `none`: it chooses specs, or says where results go, or how fast they come.
 */
const ROLES: Record<keyof Config, "record" | "reuse" | "shards" | "both" | "none"> = {
  actionTimeout: "record",
  allowHosts: "record",
  approvals: "record",
  clock: "record",
  driver: "record",
  failOnPageError: "record",
  fullyParallel: "record",
  ignoreFields: "record",
  ignoreParams: "record",
  params: "record",
  permissions: "record",
  redact: "record",
  replay: "record",
  screenshotDir: "record",
  screenshotTolerance: "record",
  secrets: "record",
  seed: "record",
  site: "record",
  siteMounts: "record",
  snapshotDir: "record",
  timeout: "record",
  updateSnapshots: "record",
  viewport: "record",
  volatile: "record",

  baseUrl: "both",
  headed: "both",
  memoryLimit: "both",
  browser: "reuse",
  // While recording, a request that a route has changed is in the record twice.
  record: "reuse",
  maxFailures: "shards",
  repeatEach: "shards",
  retries: "shards",

  // The browser's version stands for these three, and a spec that reaches a web server is never reused.
  browserSandbox: "none",
  cmuxSocket: "none",
  connect: "none",
  webServer: "none",
  $schema: "none",
  cache: "none",
  cacheLimit: "none",
  grep: "none",
  grepInvert: "none",
  keepRuns: "none",
  lastFailed: "none",
  list: "none",
  maxInFlight: "none",
  out: "none",
  reporters: "none",
  runsLimit: "none",
  shard: "none",
  shardBy: "none",
  specs: "none",
  speculate: "none",
  watch: "none",
  workers: "none",
};

/** Zero and false say the same as no value, and are left out like it. */
function settingsFor(role: "reuse" | "shards", settings: Settings): Record<string, Json> {
  const entries = Object.entries(settings).filter(([key, value]) =>
    value && [role, "both"].includes(ROLES[key as keyof Config])
  );
  return Object.fromEntries(entries) as Record<string, Json>;
}

export function settingsForReuse(settings: Settings): Record<string, Json> {
  return settingsFor("reuse", settings);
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
