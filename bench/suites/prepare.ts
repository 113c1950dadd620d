/** Makes a checkout ready for both runners, and edits none of its files. */
import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { which } from "../../src/install/executable.ts";
import { thisMachine } from "../../src/install/machine.ts";
import { run } from "../apps/app.ts";
import type { Suite } from "./table.ts";

/** Where Playwright's versions look for each program on Linux, inside the folder that they would download. */
const LAYOUTS: Record<string, string[]> = {
  chromium: ["chrome-linux/chrome", "chrome-linux64/chrome"],
  chromium_headless_shell: ["chrome-linux/headless_shell", "chrome-headless-shell-linux64/chrome-headless-shell"],
  ffmpeg: ["ffmpeg-linux"],
};

/** The folders that `npx` would search, nearest first. */
function binFolders({ folder, checkout }: Suite): string[] {
  const folders = [folder];
  while (folders.at(-1)!.length > checkout.length) folders.push(dirname(folders.at(-1)!));
  return folders.map((each) => join(each, "node_modules/.bin"));
}

/** `bin/` in the folder of checkouts is for package managers that the machine lacks. */
export function searchPath(suite: Suite): string {
  return [...binFolders(suite), join(suite.home, "bin"), Deno.env.get("PATH")].join(delimiter);
}

/** The suite's own `playwright` command. */
export function playwrightOf(suite: Suite): string {
  const found = binFolders(suite).map((folder) => join(folder, "playwright")).find(existsSync);
  if (!found) throw new Error(`Preparing ${suite.name} did not install Playwright. Correct its "prepare"`);
  return found;
}

/** Runs the suite's commands, unless the same ones have succeeded at this commit. */
export async function prepare(suite: Suite): Promise<void> {
  const { name, repository, commit, checkout, results } = suite;
  if (!existsSync(checkout) || await run(checkout, "git", "rev-parse", "HEAD") !== commit) {
    throw new Error(`${name} needs a clone of ${repository} at ${commit} in ${checkout}`);
  }
  const [mark, steps] = [join(results, "prepared.json"), JSON.stringify([commit, suite.prepare])];
  if (existsSync(mark) && await Deno.readTextFile(mark) === steps) return;
  for (const step of suite.prepare) {
    console.error(`${name}: ${step}`);
    await run(checkout, "env", `PATH=${searchPath(suite)}`, "nice", "sh", "-c", step);
  }
  await Deno.mkdir(results, { recursive: true });
  await Deno.writeTextFile(mark, steps);
}

/** @returns A folder for PLAYWRIGHT_BROWSERS_PATH, in which the suite's Playwright takes `browser` for its own. */
export async function linkBrowser(suite: Suite, browser: string): Promise<string> {
  const links = join(suite.results, "browsers");
  if (existsSync(links)) await Deno.remove(links, { recursive: true });
  const plan = await run(suite.folder, playwrightOf(suite), "install", "--dry-run", "chromium");
  for (const [, location] of plan.matchAll(/Install location:\s+(.+)/g)) {
    const download = basename(location!);
    const program = download.split("-")[0]!;
    // Only suites that record video need ffmpeg, and Playwright says so if it is missing.
    const target = program === "ffmpeg" ? which("ffmpeg", thisMachine()) : browser;
    if (!target) continue;
    for (const path of LAYOUTS[program] ?? []) {
      const link = join(links, download, path);
      await Deno.mkdir(dirname(link), { recursive: true });
      if (!existsSync(link)) await Deno.symlink(target, link);
    }
  }
  return links;
}

/** Files under version control that differ from the commit, such as a baseline that a runner wrote anew. */
export async function changedFiles({ checkout }: Suite): Promise<string[]> {
  return (await run(checkout, "git", "diff", "--name-only", "HEAD")).split("\n").filter(Boolean);
}
