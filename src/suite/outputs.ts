/** The folders that a run of a suite leaves: the tests' own output, and those of the reporters `html` and `blob`. */
import { cp } from "node:fs/promises";
import { join, resolve } from "node:path";
import { packageFolder } from "../base/package_folder.ts";
import { removeQuietly } from "../base/cleanup.ts";
import { UsageError } from "../base/errors.ts";
import { isInside, realPath } from "../base/workspace.ts";
import type { OpenedSuite } from "./opened_suite.ts";

/** Those that say how Playwright's own report looks, or that it is opened, have nothing to act on. */
const OPTIONS: Record<string, string[]> = {
  html: ["outputFolder", "open", "title", "host", "port"],
  blob: ["outputDir"],
};

/** @throws {UsageError} If the user's own files would go with it. */
export async function clearFolder(
  { opening: { configDir }, options: { settings } }: OpenedSuite,
  folder: string,
): Promise<void> {
  if ([configDir, settings.workspace.root].some((own) => isInside(realPath(folder), own))) {
    throw new UsageError(`Cannot use ${folder} for output: it is emptied before each run, and the suite is in it`, {
      next: "Choose a folder of its own",
    });
  }
  await removeQuietly(folder);
}

/** Where the reporters `html` and `blob` write, if the suite has them. @throws {UsageError} */
export function reportFolders(
  { facts: { reporter }, opening: { configDir }, env }: OpenedSuite,
): { html?: string; blob?: string } {
  const folderOf = (name: string, variable: string | undefined, usual: string) => {
    const found = reporter.find(([each]) => each === name);
    if (!found) return undefined;
    const options = found[1] ?? {};
    const lacking = Object.keys(options).find((key) => options[key] !== undefined && !OPTIONS[name]!.includes(key));
    if (lacking) {
      throw new UsageError(`The reporter ${name} has no option "${lacking}"`, {
        next: `It takes ${OPTIONS[name]!.join(", ")}`,
      });
    }
    const given = options[OPTIONS[name]![0]!] as string | undefined;
    return variable
      ? resolve(variable)
      : given
      ? resolve(configDir, given)
      : join(packageFolder(configDir) ?? Deno.cwd(), usual);
  };
  return {
    html: folderOf("html", env.PLAYWRIGHT_HTML_OUTPUT_DIR ?? env.PLAYWRIGHT_HTML_REPORT, "playwright-report"),
    blob: folderOf("blob", env.PLAYWRIGHT_BLOB_OUTPUT_DIR, "blob-report"),
  };
}

/** @returns The page of the HTML report, if there is one. */
export async function writeReports(suite: OpenedSuite, runFolder: string): Promise<string | undefined> {
  const { html, blob } = reportFolders(suite);
  if (blob) {
    await clearFolder(suite, blob);
    await cp(runFolder, join(blob, `report-${suite.facts.shard?.current ?? 1}`), { recursive: true });
  }
  if (!html) return undefined;
  const [{ openSubject }, { writeReport }] = await Promise.all([
    import("../report/html/subject.ts"),
    import("../report/html/write_report.ts"),
  ]);
  await clearFolder(suite, html);
  return (await writeReport(await openSubject(runFolder, undefined), html)).page;
}
