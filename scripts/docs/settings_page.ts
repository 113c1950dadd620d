/** The generated parts of docs/reference/settings.md. */
import type { Setting } from "../../src/base/setting.ts";
import { countsIn, ROWS, SETTING_GROUPS } from "../../src/config/table.ts";
import { defaultOf, meaningOf } from "../../src/config/wording.ts";
import { driverOfSetting } from "../../src/drivers/backends.ts";
import { code, flagSyntax, table } from "./markdown.ts";

function linesOf([key, row]: [string, Setting]): (string | undefined)[][] {
  const { flag, variables, fields = {} } = row;
  const driver = driverOfSetting(key);
  const meaning = [
    meaningOf(row),
    variables && `Falls back on ${variables.map(code).join(" or ")}`,
    driver && `For the ${driver} driver`,
  ];
  const syntax = flag && `${flagSyntax(flag.name, flag.value)}${flag.repeatable ? ", repeatable" : ""}`;
  return [
    [code(key), syntax, defaultOf(row), meaning.filter(Boolean).join(". ")],
    ...Object.entries(fields).map(([path, text]) => [code(`${key}.${path}`), "", "", text]),
  ];
}

export function settingBlocks(): Record<string, string> {
  const groups = Object.entries(SETTING_GROUPS).map(([title, rows]) =>
    `## ${title}\n\n${table(["Key", "Flag", "Default", "Meaning"], Object.entries<Setting>(rows).flatMap(linesOf))}`
  );
  const reach = ROWS.map(([key, row]) => [
    code(key),
    row.flag?.commands.join(", "),
    typeof row.library === "string" ? row.library : "",
    ...(["record", "cache", "shards"] as const).map((place) => countsIn(row, place) ? "yes" : ""),
  ]);
  return {
    settings: groups.join("\n\n"),
    reach: table(["Key", "Flag of", "Library", "Record", "Cache", "Shards"], reach),
  };
}
