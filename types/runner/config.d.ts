/** The keys of `tabspec.json` that the library takes. `tabspec run --help` describes them. */
import type { Policy } from "./gates.d.ts";
import type { Json } from "./record.d.ts";

export interface WebServerConfig {
  command: string;
  name?: string;
  url?: string;
  port?: number;
  timeout?: number;
  cwd?: string;
  env?: Record<string, string | number>;
  reuseExistingServer?: boolean;
  gracefulShutdown?: { signal: "SIGINT" | "SIGTERM"; timeout: number };
}

export interface TabConfig {
  driver?: "headless" | "cmux";
  cmuxSocket?: string;
  headed?: boolean;
  browser?: string;
  browserSandbox?: boolean;
  connect?: string;
  site?: string;
  siteMounts?: Record<string, string>;
  baseUrl?: string;
  webServer?: WebServerConfig | WebServerConfig[];
  replay?: string;
  ignoreParams?: string[];
  ignoreFields?: string[];
  allowHosts?: string[];
  out?: string;
  keepRuns?: number;
  runsLimit?: number;
  timeout?: number;
  actionTimeout?: number;
  params?: Record<string, Json>;
  viewport?: { width: number; height: number; deviceScaleFactor?: number };
  seed?: string | number;
  clock?: string | number;
  volatile?: string[];
  memoryLimit?: number;
  permissions?: Partial<Record<"read" | "write" | "env" | "net" | "run" | "sys" | "import", string[]>>;
  approvals?: Record<string, Policy>;
  speculate?: boolean;
  maxInFlight?: number;
  secrets?: string[];
  redact?: boolean;
  screenshotDir?: string;
  snapshotDir?: string;
  updateSnapshots?: boolean;
  screenshotTolerance?: { threshold?: number; maxDiffPixels?: number; maxDiffPixelRatio?: number };
  failOnPageError?: boolean | { allow: string[] };
}

export interface RunConfig extends TabConfig {
  specs?: string | string[];
  workers?: number;
  fullyParallel?: boolean;
  grep?: string;
  grepInvert?: string;
  lastFailed?: boolean;
  shard?: string;
  shardBy?: string;
  retries?: number;
  repeatEach?: number;
  maxFailures?: number;
  cache?: boolean;
  cacheLimit?: number;
  record?: string;
}
