import { join, resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { latestRunFolder } from "../evidence/latest_run.ts";
import { openSubject } from "../report/html/subject.ts";
import { writeReport } from "../report/html/write_report.ts";
import { shortPath } from "../report/list.ts";
import { inertLine, outputTo } from "../report/terminal.ts";
import { loadConfig } from "../config/config.ts";
import { parseFlags, refusePositionals } from "./flags.ts";

export const COMMAND = {
  usage: "report [run] [second run] [--out <dir>]",
  summary: "Writes an HTML report that opens from disk. By default, of the latest run.\n" +
    "Two runs, or the folder of a parity run, are shown side by side.",
  example: "tabspec report runs/before runs/after --out report",
  flags: {
    out: { value: "<dir>", help: "Where to write it (default .tabspec/report). An earlier report there is replaced" },
  },
} as const;

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals, 2);
  if (flags.out === "") throw new UsageError("The flag --out needs a value", { next: "Write --out <dir>" });
  const workspaceRoot = async () => (await loadConfig(Deno.cwd())).root;
  const [first, second] = positionals.map((path) => resolve(path));
  const subject = await openSubject(first ?? await latestRunFolder(await workspaceRoot()), second);
  const out = flags.out ? resolve(flags.out) : join(await workspaceRoot(), ".tabspec", "report");

  const { page, specCount, damagedBlobs } = await writeReport(subject, out);
  if (damagedBlobs) {
    outputTo(Deno.stderr).write(
      `Warning: The report lacks ${plural(damagedBlobs, "missing or damaged blob")}\n` +
        "Next: tabspec verify <run> lists all that is wrong with a run\n",
    );
  }
  outputTo(Deno.stdout).write(`Report of ${plural(specCount, "spec")}: ${inertLine(shortPath(page))}\n`);
  return 0;
}
