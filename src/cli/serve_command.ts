import { once } from "node:events";
import { UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { outputTo } from "../report/terminal.ts";
import { loadConfig } from "../config/config.ts";
import { Workbench } from "../runner/session/workbench.ts";
import { newCredential, takeToken, TOKEN_VARIABLE } from "../service/http/credentials.ts";
import { startServer } from "../service/http/server.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

export const COMMAND = {
  usage: "serve [flags]",
  summary: "Serves runs, threads and tools over HTTP on loopback, until it is interrupted.\n" +
    `Clients send ${TOKEN_VARIABLE} as a bearer token. If that is not set, a token is made and printed.`,
  example: "tabspec serve --port 4173 --site public",
  flags: {
    "port": { value: "<n>", help: "The port (default: a free one)" },
    "max-queue": { value: "<n>", help: "Runs that may wait for a worker (default 32)" },
    "max-tabs": { value: "<n>", help: "Named tabs at a time (default 8)" },
    "tab-idle": { value: "<ms>", help: "Close a named tab that has had no run for this long (default 600000)" },
    ...settingFlags("serve", { workers: "Runs at a time (default: cores + 1, at most 8; on cmux 1)" }),
  },
} as const;

function wholeNumber(flag: string, given: string, min: number, max = 2 ** 31 - 1): number {
  if (/^\d+$/.test(given) && Number(given) >= min && Number(given) <= max) return Number(given);
  throw new UsageError(`Invalid value ${quote(given)} for --${flag}`, {
    next: `Write a whole number from ${min} to ${max}`,
  });
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  const given = takeToken();
  const options = {
    token: given ?? newCredential(),
    port: wholeNumber("port", flags.port ?? "0", 0, 65535),
    maxQueue: wholeNumber("max-queue", flags["max-queue"] ?? "32", 0),
    maxTabs: wholeNumber("max-tabs", flags["max-tabs"] ?? "8", 0),
    tabIdleMs: wholeNumber("tab-idle", flags["tab-idle"] ?? "600000", 1),
  };
  const cwd = Deno.cwd();
  const asked = toConfig(flags);
  if ([...asked.secrets ?? [], ...(await loadConfig(cwd)).config.secrets ?? []].includes(TOKEN_VARIABLE)) {
    throw new UsageError(`Cannot use ${TOKEN_VARIABLE} as a secret: no script may have the service's token`, {
      next: 'Take it out of --secret and of "secrets" in tabspec.json',
    });
  }

  const interrupted = once(watchForInterrupt(), "abort");
  await using workbench = await Workbench.open({ cwd, flags: asked });
  await using server = await startServer(workbench, options);
  outputTo(Deno.stdout).write(`listening on ${server.origin}\n${given ? "" : `token ${options.token}\n`}`);
  await interrupted;
  return 0;
}
