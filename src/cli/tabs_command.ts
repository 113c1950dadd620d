import { UsageError } from "../base/errors.ts";
import { suggest } from "../base/suggest.ts";
import { quote } from "../base/text.ts";
import { addressFor } from "../service/shell/address.ts";
import type { Action } from "../service/shell/keeper.ts";
import { callOrStartKeeper } from "../service/shell/start.ts";
import { type FlagValues, parseFlags, refusePositionals } from "./flags.ts";
import { exitOnInterrupt } from "./exit_on_interrupt.ts";
import { toConfig } from "./setting_flags.ts";

export const COMMAND = {
  usage: "tabs [list | close <name> | close --all | save <name> <path>] [flags]",
  summary: "Lists the tabs that exec keeps, closes them, or saves what was done on one as a spec.",
  example: "tabspec tabs list",
  flags: {
    all: { help: "With close: close every tab, forget their scripts and end the background process" },
    scripts: { value: "<n,n,…>", help: "With save: keep only the scripts with these numbers" },
    as: { value: "<form>", help: "With save: script (default), or module for a Playwright test" },
    "no-verify": { help: "With save: do not run the spec to prove it, which would repeat every action" },
    overwrite: { help: "With save: replace the file if it exists" },
    timeout: { value: "<ms>", help: "With save: time for the run that proves the spec" },
  },
} as const;

type Flags = FlagValues<typeof COMMAND.flags>;

const FLAGS_OF: Record<string, string[]> = {
  list: [],
  close: ["all"],
  save: ["scripts", "as", "no-verify", "overwrite", "timeout"],
};

function closing(flags: Flags, names: string[]): Action {
  refusePositionals(COMMAND, names, flags.all ? 0 : 1);
  const [name] = names;
  if (flags.all) return (tabs) => tabs.closeAll();
  if (name !== undefined) return (tabs) => tabs.close(name);
  throw new UsageError("No tab to close is named", { next: "Use tabspec tabs close <name>, or close --all" });
}

function saving(flags: Flags, positionals: string[]): Action {
  refusePositionals(COMMAND, positionals, 2);
  const [name, path] = positionals;
  if (!name || !path) {
    throw new UsageError("Saving needs a tab's name and a path", {
      next: "Write it as: tabspec tabs save main specs/checkout.spec.ts",
    });
  }
  const form = (["script", "module"] as const).find((each) => each === flags.as);
  if (flags.as !== undefined && !form) {
    throw new UsageError(`Invalid value ${quote(flags.as)} for --as`, { next: "Give script or module" });
  }
  if (flags.scripts !== undefined && !/^\d+(, ?\d+)*$/.test(flags.scripts)) {
    throw new UsageError(`Invalid value ${quote(flags.scripts)} for --scripts`, { next: "Give numbers, as in 1,3,4" });
  }
  if (flags["no-verify"] && flags.timeout !== undefined) {
    throw new UsageError("Cannot use --timeout with --no-verify: nothing is run", { next: "Leave out one of them" });
  }
  const request = {
    path,
    scripts: flags.scripts?.split(",").map(Number),
    overwrite: flags.overwrite,
    timeout: toConfig({ timeout: flags.timeout }).timeout,
    ...form && { as: form },
    ...flags["no-verify"] && { verify: false },
  };
  return (tabs, caller) => tabs.save(name, request, caller);
}

/** @throws {UsageError} @throws {HelpRequest} */
export function actionFor(args: string[]): Action {
  const { flags, positionals: [verb = "list", ...rest] } = parseFlags(COMMAND, args);
  if (!Object.hasOwn(FLAGS_OF, verb)) {
    const meant = suggest(verb, Object.keys(FLAGS_OF));
    throw new UsageError(`Unknown argument ${quote(verb)}`, {
      next: meant ? `Did you mean: tabspec tabs ${meant}` : `Usage: tabspec ${COMMAND.usage}`,
    });
  }
  const foreign = Object.keys(flags).find((flag) => !FLAGS_OF[verb]!.includes(flag));
  if (foreign) throw new UsageError(`Cannot use --${foreign} with tabs ${verb}`, { next: "See tabspec tabs --help" });
  if (verb === "close") return closing(flags, rest);
  if (verb === "save") return saving(flags, rest);
  refusePositionals(COMMAND, rest);
  return (tabs) => tabs.list();
}

export function main(args: string[]): Promise<number> {
  actionFor(args);
  exitOnInterrupt();
  return callOrStartKeeper(addressFor(Deno.cwd()), ["tabs", ...args]);
}
