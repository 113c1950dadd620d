/** Command-line parsing. The only file that knows which parser we use. */
import { parseArgs } from "node:util";
import { UsageError } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";

export interface Flag {
  /** How help names the value. Without it, the flag is a switch. */
  value?: string;
  repeatable?: true;
  help: string;
}

export interface Command<Flags extends Record<string, Flag> = Record<string, Flag>> {
  usage: string;
  summary: string;
  example: string;
  flags: Flags;
}

export type FlagValues<Flags extends Record<string, Flag>> = {
  [Name in keyof Flags]?: Flags[Name] extends { repeatable: true } ? string[]
    : Flags[Name] extends { value: string } ? string
    : true;
};

/** Thrown for `--help`, which is no error, but ends the command all the same. */
export class HelpRequest extends Error {}

function helpText({ usage, summary, example, flags }: Command): string {
  const rows = Object.entries(flags).map(([name, { value, help }]) =>
    [`--${name}${value ? ` ${value}` : ""}`, help] as const
  );
  const width = Math.max(0, ...rows.map(([left]) => left.length));
  const table = rows.map(([left, help]) => `  ${left.padEnd(width)}  ${help}`);
  return [
    `Usage: tabspec ${usage}`,
    "",
    summary,
    ...table.length ? ["", "Flags:", ...table] : [],
    "",
    "Example:",
    `  ${example}`,
  ].join("\n");
}

/** @throws {UsageError} @throws {HelpRequest} */
export function parseFlags<const Flags extends Record<string, Flag>>(
  command: Command<Flags>,
  args: string[],
): { flags: FlagValues<Flags>; positionals: string[] } {
  const options = Object.fromEntries(
    Object.entries(command.flags).map((
      [name, { value }],
    ) => [name, { type: value ? "string" as const : "boolean" as const }]),
  );
  // Not strict, so that the messages are ours.
  const { tokens, positionals } = parseArgs({ args, options, strict: false, tokens: true });
  const flags: Record<string, string | string[] | true> = {};
  const seeHelp = `See tabspec ${command.usage.split(" ")[0]} --help`;
  for (const token of tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    if (name === "help" || rawName === "-h") throw new HelpRequest(helpText(command));
    const flag = Object.hasOwn(command.flags, name) ? command.flags[name] : undefined;
    if (!flag) {
      const meant = suggest(name, [...Object.keys(command.flags), "help"]);
      throw new UsageError(`Unknown flag ${rawName}`, { next: meant ? `Did you mean --${meant}?` : seeHelp });
    }
    if (!flag.value && value !== undefined) {
      throw new UsageError(`The flag ${rawName} takes no value`, { next: seeHelp });
    }
    if (flag.value && (value === undefined || (!inlineValue && value.startsWith("--")))) {
      throw new UsageError(`The flag ${rawName} needs a value`, { next: `Write ${rawName} ${flag.value}` });
    }
    flags[name] = value === undefined ? true : flag.repeatable ? [...flags[name] as string[] ?? [], value] : value;
  }
  return { flags: flags as FlagValues<Flags>, positionals };
}

export function refusePositionals(command: Command, positionals: string[], allowed = 0): void {
  if (positionals.length <= allowed) return;
  throw new UsageError(`Unknown argument ${JSON.stringify(positionals[allowed])}`, {
    next: `Usage: tabspec ${command.usage}`,
  });
}
