/** The generated parts of docs/reference/commands.md. */
import { COMMANDS } from "../../src/cli/commands.ts";
import type { Command } from "../../src/cli/flags.ts";
import { ROWS } from "../../src/config/table.ts";
import { flagHelpOf } from "../../src/config/wording.ts";
import { code, flagSyntax, table } from "./markdown.ts";

function section(name: string, { usage, summary, example, flags }: Command): string {
  // A flag that says what its setting says is only named here.
  const isSetting = (flag: string) =>
    ROWS.some(([, row]) => row.flag?.name === flag && flagHelpOf(row) === flags[flag]!.help);
  const own = Object.entries(flags).filter(([flag]) => !isSetting(flag));
  const settings = Object.keys(flags).filter(isSetting).map((flag) => code(`--${flag}`));
  return [
    `## ${name}`,
    code(`tabspec ${usage}`),
    summary.replaceAll("\n", " "),
    own.length && table(["Flag", "Meaning"], own.map(([flag, { value, help }]) => [flagSyntax(flag, value), help])),
    settings.length && `[Settings](settings.md) that it takes as flags: ${settings.join(", ")}.`,
    `Example: ${code(example)}`,
  ].filter(Boolean).join("\n\n");
}

export async function commandBlocks(): Promise<Record<string, string>> {
  const rows = Object.entries(COMMANDS);
  const blocks: Record<string, string> = {
    overview: table(["Command", "Job"], rows.map(([name, { summary }]) => [`[${code(name)}](#${name})`, summary])),
  };
  for (const [name, { load }] of rows) blocks[name] = section(name, (await load()).COMMAND);
  return blocks;
}
