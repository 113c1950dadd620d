/** What a tab was opened with, and whether a later call agrees with it. */
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { type Config, CONFIG_FILE } from "../../config/config.ts";
import { flagsFor, type Settings } from "../../config/settings.ts";
import { ROWS, SETTINGS } from "../../config/table.ts";

export type Environment = Record<string, string>;

export interface Setup {
  /** With absolute paths. */
  flags: Config;
  config: Config;
  /** The environment variables that decide what the tab does, whether or not they are set. */
  variables: Map<string, string | undefined>;
}

export function secretsOf({ flags, config }: Pick<Setup, "flags" | "config">): string[] {
  return [...config.secrets ?? [], ...flags.secrets ?? []];
}

export function setupOf(flags: Config, config: Config, env: Environment): Setup {
  const given = { ...config, ...flags };
  const isForDriver = (key: string) => key in flagsFor(given.driver ?? SETTINGS.driver.default, { [key]: true });
  const fallbacks = ROWS.flatMap(([key, { variables = [] }]) => !(key in given) && isForDriver(key) ? variables : []);
  // A bare "*" would take in variables that differ for every command.
  const granted = (config.permissions?.env ?? []).filter((pattern) => pattern !== "*").flatMap((pattern) =>
    pattern.endsWith("*") ? Object.keys(env).filter((name) => name.startsWith(pattern.slice(0, -1))) : pattern
  );
  const names = [...secretsOf({ flags, config }), ...granted, ...fallbacks];
  return { flags, config, variables: new Map(names.map((name) => [name, env[name]])) };
}

/** A call may leave out what its tab has. It may not ask for anything else. */
function differenceOf(kept: Setup, settings: Settings, asked: Setup, env: Environment): string | undefined {
  const inForce: Record<string, unknown> = { ...settings, site: settings.site?.mounts["/"] };
  const newSecret = secretsOf(asked).find((name) => !settings.secrets.includes(name));
  if (newSecret) return `it was opened without the secret ${newSecret}`;
  for (const [key, row] of ROWS) {
    if (row.library !== "run and openTab" || key === "secrets" || key === "timeout") continue;
    if (key in asked.flags) {
      if ([kept.flags[key], inForce[key]].some((value) => isDeepStrictEqual(value, asked.flags[key]))) continue;
      return `it was opened ${key in kept.flags ? "with another" : "without this"} --${row.flag!.name}`;
    }
    if (key in kept.flags || isDeepStrictEqual(kept.config[key], asked.config[key])) continue;
    return `"${key}" in ${CONFIG_FILE} has changed since it was opened`;
  }
  const [variable] = [...kept.variables].find(([name, value]) => name in env && env[name] !== value) ?? [];
  return variable && `it was opened with another value of the environment variable ${variable}`;
}

/** @throws {UsageError} */
export function refuseDifference(
  tab: string,
  kept: { setup: Setup; settings: Settings },
  asked: { setup: Setup; env: Environment },
): void {
  const difference = differenceOf(kept.setup, kept.settings, asked.setup, asked.env);
  if (!difference) return;
  throw new UsageError(`Cannot run the script on the tab ${quote(tab)}: ${difference}`, {
    next: "Open another tab with --tab <name>, or close this one first with tabspec tabs close <name>",
  });
}
