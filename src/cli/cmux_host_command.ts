import { EnvironmentError, UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { DIALECT_NAMES, type DialectName, dialectOf } from "../cmux_host/dialect.ts";
import { LANGUAGES } from "../cmux_host/messages.ts";
import { startHost } from "../cmux_host/mod.ts";
import { outputTo } from "../report/terminal.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { watchForInterrupt } from "./interrupt.ts";

export const COMMAND = {
  usage: "cmux-host --socket <path> [flags]",
  summary: "Serves cmux's socket protocol over a real browser engine, until it is interrupted.",
  example: "tabspec cmux-host --socket /tmp/cmux-host.sock --engine webkit",
  flags: {
    "socket": { value: "<path>", help: "Where to listen" },
    "engine": { value: "<name>", help: "chromium (default) or webkit" },
    "dialect": { value: "<name>", help: "The release to imitate: latest (default), next, or one from 0.64 to 0.65.2" },
    "language": { value: "<name>", help: "The language of its messages: en (default) or ja" },
    "screenshot-mismatches": { value: "<n>", help: "Fail each surface's first n screenshots with screenshot_mismatch" },
    "password": { value: "<text>", help: "Serve only connections that log in with this" },
    "browser": { value: "<path>", help: "The Chrome or Chromium to use" },
    "no-browser-sandbox": { help: "Start Chromium without its own sandbox" },
  },
} as const;

/** The first choice is the default. */
function oneOf<const Choice extends string>(
  flag: string,
  given: string | undefined,
  choices: readonly Choice[],
): Choice {
  const choice = given === undefined ? choices[0] : choices.find((choice) => choice === given);
  if (choice) return choice;
  throw new UsageError(`Unknown ${flag} ${quote(given ?? "")}`, { next: `Write --${flag} ${choices.join(" or ")}` });
}

function mismatchCount(given: string | undefined, dialect: DialectName): number {
  if (given === undefined) return 0;
  if (!/^\d+$/.test(given)) {
    throw new UsageError(`Invalid value ${quote(given)} for --screenshot-mismatches`, { next: "Give a whole number" });
  }
  if (dialectOf(dialect).verifiesScreenshots) return Number(given);
  throw new UsageError(`Cannot use --screenshot-mismatches with the dialect ${dialect}: it checks no screenshots`, {
    next: "Write --dialect 0.64.21 or a later one",
  });
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  const { socket, password, browser } = flags;
  if (!socket) throw new UsageError("The flag --socket is required", { next: `For example: ${COMMAND.example}` });
  if (password === "") throw new UsageError("The password is empty", { next: "Give one, or leave out --password" });
  const engine = oneOf("engine", flags.engine, ["chromium", "webkit"]);
  const dialect = oneOf("dialect", flags.dialect, DIALECT_NAMES);
  const language = oneOf("language", flags.language, LANGUAGES);
  const screenshotMismatches = mismatchCount(flags["screenshot-mismatches"], dialect);

  const signal = watchForInterrupt();
  const interrupted = new Promise<void>((resolve) => signal.addEventListener("abort", () => resolve()));
  const browserSandbox = !flags["no-browser-sandbox"];
  await using host = await startHost({
    socket,
    engine,
    dialect,
    language,
    screenshotMismatches,
    password,
    browser,
    browserSandbox,
  });
  outputTo(Deno.stdout).write(`listening on ${socket}\n`);
  const cause = await Promise.race([interrupted, host.died]);
  if (cause === undefined) return 0;
  throw new EnvironmentError(`Cannot go on serving: ${cause}`, { next: "Start the host again" });
}
