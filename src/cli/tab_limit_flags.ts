/** The flags of the commands that keep tabs for an agent. */
import { UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { DEFAULT_OUTPUT_CHARS, MIN_OUTPUT_CHARS } from "../service/mcp/limit.ts";
import type { TabLimits } from "../service/mcp/tabs.ts";
import type { FlagValues } from "./flags.ts";

const MAX_NUMBER = 2 ** 31 - 1;

export const TAB_LIMIT_FLAGS = {
  "idle-timeout": { value: "<ms>", help: "Close a tab that has been idle this long; 0 for never (default 900000)" },
  "max-tabs": { value: "<n>", help: "Tabs that may be open at a time (default 8)" },
  "max-output": { value: "<n>", help: "Characters of text in a reply (default 30000)" },
} as const;

/** @returns Of the tabs' limits, only those that are given. @throws {UsageError} */
export function readTabLimits(
  flags: FlagValues<typeof TAB_LIMIT_FLAGS>,
): { limits: Partial<TabLimits>; maxOutputChars: number } {
  const wholeNumber = (name: keyof typeof TAB_LIMIT_FLAGS, least: number) => {
    const given = flags[name];
    if (given === undefined) return undefined;
    if (/^\d+$/.test(given) && +given >= least && +given <= MAX_NUMBER) return +given;
    throw new UsageError(`Invalid value ${quote(given)} for --${name}`, {
      next: `Give a whole number from ${least} to ${MAX_NUMBER}`,
    });
  };
  const [idleMs, maxTabs] = [wholeNumber("idle-timeout", 0), wholeNumber("max-tabs", 1)];
  return {
    limits: { ...idleMs !== undefined && { idleMs }, ...maxTabs && { maxTabs } },
    maxOutputChars: wholeNumber("max-output", MIN_OUTPUT_CHARS) ?? DEFAULT_OUTPUT_CHARS,
  };
}
