/** The config and the flags, merged and made absolute. */
import { resolve } from "node:path";
import { PermissionError, UsageError } from "../base/errors.ts";
import type { ValuesOf } from "../base/setting.ts";
import { quote } from "../base/text.ts";
import { Workspace } from "../base/workspace.ts";
import { DEFAULT_DRIVER, type DriverName, driverNamed, driverOfSetting } from "../drivers/backends.ts";
import { newRunFolder } from "../evidence/runs_store.ts";
import type { Site } from "../network/site_files.ts";
import type { OnMissingBaseline } from "../protocol/expect.ts";
import type { Config } from "./config.ts";
import { defaultWorkers } from "./default_workers.ts";
import { redactError, redactorFor } from "./redaction.ts";
import { neededServers } from "./needed_servers.ts";
import { ROWS, type Table } from "./table.ts";
import { urlOf } from "./web_server.ts";

type Values = ValuesOf<Table> & { workers: number };

/** What only a run of `tabspec test` has. */
export interface SuiteSettings {
  onMissingBaseline: OnMissingBaseline;
  slowMo?: number;
}

export type Settings =
  & Omit<Values, "site" | "siteMounts" | "out">
  & { workspace: Workspace; site?: Site; out: string; isOutDefault: boolean; suite?: SuiteSettings };

/** Not copied: a driver tells a viewport that nobody chose by its being the default's own object. */
function defaults(driver: DriverName): Values {
  const stated = ROWS.filter(([, row]) => "default" in row).map(([key, row]) => [key, row.default]);
  const workers = driverNamed(driver).capabilities.defaultWorkers ?? defaultWorkers();
  return { ...Object.fromEntries(stated), workers };
}

export function withAbsolutePaths(config: Config, base: string): Config {
  const toAbsolute = (path: string) => resolve(base, path);
  const absolute: Record<string, unknown> = { ...config };
  for (const [key, row] of ROWS) {
    const value = config[key];
    if (value && row.isPath) absolute[key] = toAbsolute(value as string);
    if (value && row.withPaths) absolute[key] = row.withPaths(value, toAbsolute);
  }
  return absolute;
}

/** For a command that takes the flags of all drivers: those that apply to a run on `driver`. */
export function flagsFor(driver: DriverName, flags: Config): Config {
  const own = Object.entries(flags).filter(([key]) => (driverOfSetting(key) ?? driver) === driver);
  return { ...Object.fromEntries(own), driver };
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

function checkIgnored({ record, replay }: Config, flags: Config): void {
  if ((flags.ignoreParams || flags.ignoreFields) && !record && !replay) {
    throw new UsageError(`Cannot use --ignore-${flags.ignoreParams ? "param" : "field"} without --record or --replay`, {
      next: 'To leave changing values out of digests, use "volatile" in tabspec.json',
    });
  }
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
  const driver = flags.driver ?? config.driver ?? DEFAULT_DRIVER;
  // The config may hold keys for every driver, but a flag is meant for this run.
  const foreign = ROWS.find(([key]) => key in flags && (driverOfSetting(key) ?? driver) !== driver);
  if (foreign) {
    const [key, { flag }] = foreign;
    throw new UsageError(`Cannot use ${flag ? `--${flag.name}` : `"${key}"`} with the ${driver} driver`, {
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

  driverNamed(driver).checkSettings?.({ ...rest, site }, flags);
  checkIgnored(rest, flags);

  const workspace = new Workspace(root, rest.permissions);
  const isServed = site && !rest.replay;
  const mounts = Object.entries(isServed ? { ...siteMounts, "/": site } : {}).map((
    [at, folder],
  ) => [at, checkFolder(workspace, folder)]);
  return {
    ...rest,
    ...rest.affected && { cache: true },
    workspace,
    site: isServed ? { workspace, mounts: Object.fromEntries(mounts) } : undefined,
    out: out ?? newRunFolder(workspace.root),
    isOutDefault: out === undefined,
  };
}
