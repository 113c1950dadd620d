import { EnvironmentError, UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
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
    "dialect": { value: "<name>", help: "latest (default), or 0.64 for release 0.64.19" },
    "password": { value: "<text>", help: "Serve only connections that log in with this" },
    "browser": { value: "<path>", help: "The Chrome or Chromium to use" },
    "no-browser-sandbox": { help: "Start Chromium without its own sandbox" },
  },
} as const;

/** The first choice is the default. */
function oneOf<const Choice extends string>(flag: string, given: string | undefined, choices: Choice[]): Choice {
  const choice = given === undefined ? choices[0] : choices.find((choice) => choice === given);
  if (choice) return choice;
  throw new UsageError(`Unknown ${flag} ${quote(given ?? "")}`, { next: `Write --${flag} ${choices.join(" or ")}` });
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  const { socket, password, browser } = flags;
  if (!socket) throw new UsageError("The flag --socket is required", { next: `For example: ${COMMAND.example}` });
  if (password === "") throw new UsageError("The password is empty", { next: "Give one, or leave out --password" });
  const engine = oneOf("engine", flags.engine, ["chromium", "webkit"]);
  const dialect = oneOf("dialect", flags.dialect, ["latest", "0.64"]);

  const signal = watchForInterrupt();
  const interrupted = new Promise<void>((resolve) => signal.addEventListener("abort", () => resolve()));
  const browserSandbox = !flags["no-browser-sandbox"];
  await using host = await startHost({ socket, engine, dialect, password, browser, browserSandbox });
  outputTo(Deno.stdout).write(`listening on ${socket}\n`);
  const cause = await Promise.race([interrupted, host.died]);
  if (cause === undefined) return 0;
  throw new EnvironmentError(`Cannot go on serving: ${cause}`, { next: "Start the host again" });
}
