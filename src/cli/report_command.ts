import { once } from "node:events";
import { join, resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { latestRunFolder } from "../evidence/latest_run.ts";
import { openSubject } from "../report/html/subject.ts";
import { writeReport } from "../report/html/write_report.ts";
import { shortPath } from "../report/list.ts";
import { inertLine, outputTo } from "../report/terminal.ts";
import { loadConfig } from "../config/config.ts";
import { serveReport } from "../service/http/report_server.ts";
import { parseFlags, refusePositionals } from "./flags.ts";
import { watchForInterrupt } from "./interrupt.ts";
import { openInBrowser } from "./open_in_browser.ts";

export const COMMAND = {
  usage: "report [run] [second run] [--out <dir>] [--open]",
  summary: "Writes an HTML report that opens from disk. By default, of the latest run.\n" +
    "Two runs, or the folder of a parity run, are shown side by side.",
  example: "tabspec report runs/before runs/after --out report",
  flags: {
    out: { value: "<dir>", help: "Where to write it (default .tabspec/report). An earlier report there is replaced" },
    open: { help: "Also serve it on loopback and open it in your browser, until Ctrl+C" },
  },
} as const;

async function showUntilInterrupted(folder: string): Promise<void> {
  const interrupted = once(watchForInterrupt(), "abort");
  await using server = serveReport(folder);
  const url = `${server.origin}/`;
  outputTo(Deno.stdout).write(`Serving it at ${url} until Ctrl+C\n`);
  openInBrowser(url, (cause) => {
    outputTo(Deno.stderr).write(
      `Warning: Cannot open a browser: ${inertLine(cause)}\nNext: Open ${url} yourself, or set BROWSER to a program\n`,
    );
  });
  await interrupted;
}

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
  if (flags.open) await showUntilInterrupted(out);
  return 0;
}
