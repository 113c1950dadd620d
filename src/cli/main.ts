import { removeScratchFolders } from "../base/cleanup.ts";
import { explain, messageOf, TabspecError, UsageError } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import { VERSION } from "../base/version.ts";
import { outputTo, say } from "../report/terminal.ts";
import { KEEPER_ARGUMENT } from "../service/shell/address.ts";
import { COMMANDS } from "./commands.ts";
import { EXIT_ENVIRONMENT, exitCodeOf } from "./exit_codes.ts";
import { HelpRequest } from "./flags.ts";

function overview(): string {
  const rows = Object.entries(COMMANDS).map(([name, { summary }]) => `  ${name.padEnd(10)} ${summary}`);
  return [
    "Usage: tabspec <command> [flags]",
    "",
    "Commands:",
    ...rows,
    "",
    "Example:",
    "  tabspec init && tabspec run",
    "",
    "tabspec <command> --help says more.",
  ].join("\n");
}

async function dispatch([name, ...args]: string[]): Promise<number> {
  if (name === "--version" || name === "-v") throw new HelpRequest(VERSION);
  if (name === "help" && args[0]) return dispatch([args[0], "--help"]);
  if (name === "help" || name === "--help" || name === "-h") throw new HelpRequest(overview());
  if (name === undefined) throw new UsageError(`No command given\n\n${overview()}`);
  if (name === KEEPER_ARGUMENT) return (await import("./keeper_process.ts")).main();
  if (Object.hasOwn(COMMANDS, name)) return (await COMMANDS[name]!.load()).main(args);
  const instead = /[./]/.test(name) ? `run ${name}` : undefined;
  const meant = instead ?? suggest(name, [...Object.keys(COMMANDS), "--help", "--version"]);
  throw new UsageError(`Unknown command ${JSON.stringify(name)}`, {
    next: meant ? `Did you mean: tabspec ${meant}` : `The commands are ${Object.keys(COMMANDS).join(", ")}`,
  });
}

function exitCodeFor(error: unknown): number {
  if (error instanceof HelpRequest) {
    outputTo(Deno.stdout).write(`${error.message}\n`);
    return 0;
  }
  const text = error instanceof TabspecError
    ? explain(error)
    : `${messageOf(error)}\nNext: Set TABSPEC_DEBUG=1 to see where this came from`;
  say(text);
  if (Deno.env.get("TABSPEC_DEBUG")) say(Deno.inspect(error));
  return exitCodeOf(error);
}

// Users never see our stacks, and puppeteer takes one for every command.
if (!Deno.env.get("TABSPEC_DEBUG")) Error.stackTraceLimit = 0;
/** The arguments are searched rather than parsed, since the error may be that they do not parse. */
async function withoutSecrets(error: unknown): Promise<unknown> {
  const names = Deno.args.flatMap((arg, i) =>
    (arg === "--secret" ? Deno.args[i + 1] : /^--secret=(.+)/.exec(arg)?.[1]) ?? []
  );
  if (!names.length || error instanceof HelpRequest) return error;
  const { redactError, redactorFor } = await import("../config/redaction.ts");
  const secrets = names.filter((name) => {
    try {
      return !!redactorFor({ secrets: [name], redact: true });
    } catch {
      // One that is missing or too short must not leave the others in view.
      return false;
    }
  });
  return redactError(error, redactorFor({ secrets, redact: true }));
}

let crashing: Promise<never> | undefined;

function crash(event: Event, error: unknown): void {
  // Deno would print the error as it is, before the redaction has loaded.
  event.preventDefault();
  crashing ??= withoutSecrets(error).then(exitCodeFor, () => EXIT_ENVIRONMENT).then(Deno.exit);
}

addEventListener("unhandledrejection", (event) => crash(event, event.reason));
addEventListener("error", (event) => crash(event, event.error));
const code = await dispatch(Deno.args).catch(async (error) => exitCodeFor(await withoutSecrets(error)));
await removeScratchFolders();
await crashing;
Deno.exit(code);
