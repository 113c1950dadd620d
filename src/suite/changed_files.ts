/** For `--only-changed`. */
import { join } from "node:path";
import { messageOf, UsageError } from "../base/errors.ts";
import { decodeText } from "../base/text.ts";

/** The files that differ from a commit, and those that git has yet to hear of. @throws {UsageError} */
export async function changedFiles(commit: string, cwd: string): Promise<string[]> {
  const git = async (...args: string[]) => {
    const { success, stdout, stderr } = await new Deno.Command("git", { args, cwd }).output();
    if (!success) throw new Error(decodeText(stderr).split("\n")[0]);
    return decodeText(stdout);
  };
  try {
    const root = (await git("rev-parse", "--show-toplevel")).trim();
    const lists = [
      await git("-C", root, "diff", "--name-only", "-z", "--end-of-options", commit, "--"),
      await git("-C", root, "ls-files", "--others", "--exclude-standard", "-z"),
    ];
    return lists.flatMap((list) => list.split("\0")).filter(Boolean).map((path) => join(root, path));
  } catch (error) {
    throw new UsageError(`Cannot tell what has changed since ${commit}: ${messageOf(error)}`, {
      next: "--only-changed needs a git repository that has that commit. In CI, fetch the history",
    });
  }
}
