/** The flags that stand for settings. */
import * as z from "zod";
import type { Setting, SettingCommand } from "../base/setting.ts";
import { checkConfig, type Config } from "../config/config.ts";
import { ROWS, type SettingKey } from "../config/table.ts";
import { flagHelpOf, isNegated } from "../config/wording.ts";
import type { Flag } from "./flags.ts";

type Given = string | string[] | true;

/** @param ownHelp For the settings that mean something else to this command. */
export function settingFlags(
  command: SettingCommand,
  ownHelp: Partial<Record<SettingKey, string>> = {},
): Record<string, Flag> {
  return Object.fromEntries(ROWS.flatMap(([key, row]) => {
    if (!row.flag?.commands.includes(command)) return [];
    const { name, value, repeatable } = row.flag;
    return [[name, { value, repeatable, help: ownHelp[key] ?? flagHelpOf(row) }]];
  }));
}

function valueOf(row: Setting, given: Given): unknown {
  if (given === true) return !isNegated(row);
  if (Array.isArray(given)) return row.flag?.parse?.(given) ?? given;
  return row.schema instanceof z.ZodNumber && /^-?[\d.]+$/.test(given) ? Number(given) : given;
}

/** Flags are checked by the config's own schema, so the two cannot drift apart. */
export function toConfig(values: Record<string, Given | undefined>): Config {
  const raw: Record<string, unknown> = {};
  const names: Record<string, string> = {};
  for (const [key, row] of ROWS) {
    const given = row.flag && values[row.flag.name];
    if (given === undefined) continue;
    names[key] = `--${row.flag!.name}`;
    raw[key] = valueOf(row, given);
  }
  return checkConfig(raw, (key) => names[key.split(".")[0]!]!);
}
