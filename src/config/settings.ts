/** The config and the flags, merged and made absolute. */
import { resolve } from "node:path";
import { PermissionError, UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { Workspace } from "../base/workspace.ts";
import { newRunFolder } from "../evidence/runs_store.ts";
import type { Site } from "../network/site_files.ts";
import { DEFAULT_VIEWPORT } from "../tab/viewport.ts";
import type { Config } from "./config.ts";
import { redactError, redactorFor } from "./redaction.ts";
import { neededServers } from "./needed_servers.ts";
import { urlOf } from "./web_server.ts";

const MAX_DEFAULT_WORKERS = 8;
/** Keys that mean something to one driver only, and their flags. */
export const FLAGS_OF = {
  headless: { headed: "--headed", browser: "--browser", browserSandbox: "--no-browser-sandbox", connect: "--connect" },
  cmux: { cmuxSocket: "--cmux-socket" },
};

function defaults(driver?: Config["driver"]) {
  return {
    specs: ["specs"],
    driver: "headless",
    reporters: ["list"],
    timeout: 30_000,
    actionTimeout: 5000,
    // A spec spends part of its time waiting, so one more than the cores keeps them busy. cmux shows one tab at a time.
    workers: driver === "cmux" ? 1 : Math.min(navigator.hardwareConcurrency + 1, MAX_DEFAULT_WORKERS),
    params: {},
    headed: false,
    browserSandbox: true,
    viewport: DEFAULT_VIEWPORT,
    memoryLimit: 1024,
    permissions: {},
    approvals: {},
    speculate: true,
    volatile: [],
    secrets: [],
    redact: true,
    ignoreParams: [],
    ignoreFields: [],
    cacheLimit: 512,
    keepRuns: 50,
    runsLimit: 512,
  } satisfies Config;
}

export type Settings =
  & Omit<Config, "site" | "siteMounts" | "out">
  & Required<Pick<Config, keyof ReturnType<typeof defaults>>>
  & { workspace: Workspace; site?: Site; out: string; isOutDefault: boolean };

export function withAbsolutePaths(config: Config, base: string): Config {
  const absolute = { ...config };
  for (const key of ["site", "out", "screenshotDir", "snapshotDir", "record", "replay", "shardBy"] as const) {
    if (config[key]) absolute[key] = resolve(base, config[key]);
  }
  // Without a slash it is a command to look for.
  if (config.browser?.includes("/")) absolute.browser = resolve(base, config.browser);
  if (config.cmuxSocket && !/^[\w.]+:\d+$/.test(config.cmuxSocket)) {
    absolute.cmuxSocket = resolve(base, config.cmuxSocket);
  }
  if (config.reporters) {
    absolute.reporters = config.reporters.map((each) => each.replace(/(?<==).+/, (file) => resolve(base, file)));
  }
  return absolute;
}

function checkFolder(workspace: Workspace, path: string): string {
  let isFolder = false;
  try {
    isFolder = Deno.statSync(workspace.resolve(path, "read", "serve")).isDirectory;
  } catch (error) {
    if (error instanceof PermissionError) throw new UsageError(error.message, { next: error.next });
  }
  if (isFolder) return workspace.absolute(path);
  const name = workspace.nameOf(workspace.absolute(path));
  throw new UsageError(`Cannot serve ${quote(name)}: there is no such folder`, {
    next: "Name the folder that holds the site's pages",
  });
}

function checkNetwork({ driver, allowHosts, record, replay, site, baseUrl }: Config, flags: Config): void {
  if (driver === "cmux" && allowHosts) {
    throw new UsageError("Cannot use --allow-host with the cmux driver: cmux has no way to limit where pages connect", {
      next: "Use the headless driver, or leave it out",
    });
  }
  if (driver === "cmux" && record && !site && !baseUrl) {
    throw new UsageError("Cannot record on cmux without a base URL: only that origin's documents can be recorded", {
      next: "Pass --base-url <url> or --site <dir>",
    });
  }
  if ((flags.ignoreParams || flags.ignoreFields) && !record && !replay) {
    throw new UsageError(`Cannot use --ignore-${flags.ignoreParams ? "param" : "field"} without --record or --replay`, {
      next: 'To leave changing values out of digests, use "volatile" in tabspec.json',
    });
  }
}

/** A borrowed browser was started by someone else. As with drivers, the config may hold keys for both cases. */
function checkConnect({ connect }: Config, flags: Config): void {
  const launching = Object.entries(FLAGS_OF.headless).find(([key]) => key !== "connect" && key in flags);
  if (!connect || !launching) return;
  throw new UsageError(`Cannot use ${launching[1]} with --connect: that browser is running already`, {
    next: "Leave out one of them",
  });
}

/** @param flags Their paths are relative to `cwd`, and they win over `config`. */
export function resolveSettings(root: string, config: Config, flags: Config, cwd: string): Settings {
  // A flag adds to the config's secrets. If it replaced them, their values would be shown.
  const secrets = [...new Set([...config.secrets ?? [], ...flags.secrets ?? []])];
  const redactor = redactorFor({ secrets, redact: true });
  try {
    return { ...merge(root, config, flags, cwd), secrets };
  } catch (error) {
    throw redactError(error, redactor);
  }
}

function merge(root: string, config: Config, flags: Config, cwd: string): Settings {
  for (const { site, baseUrl } of [config, flags]) {
    if (site && baseUrl) {
      throw new UsageError("Cannot use both --site and --base-url: a site is served as the base URL", {
        next: "Keep one of them",
      });
    }
  }
  const driver = flags.driver ?? config.driver;
  // The config may hold keys for both drivers, but a flag is meant for this run.
  const foreign = Object.entries(FLAGS_OF[driver === "cmux" ? "headless" : "cmux"]).find(([key]) => key in flags);
  if (foreign) {
    throw new UsageError(`Cannot use ${foreign[1]} with the ${driver ?? "headless"} driver`, {
      next: "Leave it out, or change --driver",
    });
  }
  for (const { record, replay } of [config, flags]) {
    if (record && replay) {
      throw new UsageError("Cannot use both --record and --replay", { next: "Record first, then replay" });
    }
  }
  const overridden = flags.site || flags.baseUrl ? { site: undefined, baseUrl: undefined } : {};
  const { site, siteMounts, out, ...rest } = {
    ...defaults(driver),
    ...withAbsolutePaths(config, root),
    ...overridden,
    ...(flags.record || flags.replay) && { record: undefined, replay: undefined },
    ...withAbsolutePaths(flags, cwd),
    params: { ...config.params, ...flags.params },
  };
  if (siteMounts && !site && !config.site) {
    throw new UsageError('Cannot use "siteMounts" without a site', { next: "Pass --site <dir>" });
  }

  const servers = neededServers(config, flags).map((each) => ({ ...each, cwd: resolve(root, each.cwd ?? ".") }));
  if (servers[0] && !site) rest.baseUrl ??= urlOf(servers[0]);
  rest.webServer = rest.replay ? [] : servers;

  checkNetwork({ ...rest, site }, flags);
  if (driver !== "cmux") checkConnect(rest, flags);

  const workspace = new Workspace(root, rest.permissions);
  const isServed = site && !rest.replay;
  const mounts = Object.entries(isServed ? { ...siteMounts, "/": site } : {}).map((
    [at, folder],
  ) => [at, checkFolder(workspace, folder)]);
  return {
    ...rest,
    workspace,
    site: isServed ? { workspace, mounts: Object.fromEntries(mounts) } : undefined,
    out: out ?? newRunFolder(workspace.root),
    isOutDefault: out === undefined,
  };
}
