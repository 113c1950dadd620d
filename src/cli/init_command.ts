import { dirname, join } from "node:path";
import { EnvironmentError, messageOf, UsageError } from "../base/errors.ts";
import { repositoryOf } from "../base/repository.ts";
import { SKILL, SKILL_FILE } from "../init/skill.ts";
import { templatesFor, WORKFLOW_FILE } from "../init/templates.ts";
import { outputTo } from "../report/terminal.ts";
import { parseFlags, refusePositionals } from "./flags.ts";

export const COMMAND = {
  usage: "init [--skill]",
  summary: "Writes a config, a first spec and a GitHub Actions workflow in the current folder. It overwrites nothing.",
  example: "tabspec init",
  flags: {
    skill: { help: "Write only a skill file, which teaches an agent that has a shell to use tabspec" },
    "skill-dir": { value: "<dir>", help: "With --skill: the agent's folder of skills (default .claude/skills)" },
  },
} as const;

/** @returns Whether it was written. A link counts as being there, even one that leads nowhere. */
async function writeIfAbsent(path: string, text: string): Promise<boolean> {
  if (await Deno.lstat(path).catch(() => undefined)) return false;
  try {
    await Deno.mkdir(dirname(path), { recursive: true });
    await Deno.writeTextFile(path, text, { createNew: true });
    return true;
  } catch (error) {
    const isFile = error instanceof Deno.errors.NotADirectory || error instanceof Deno.errors.AlreadyExists;
    throw new EnvironmentError(`Cannot write ${path}: ${isFile ? "a file is in the way" : messageOf(error)}`, {
      next: "Put that right, and run tabspec init again",
    });
  }
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  if (flags["skill-dir"] !== undefined && !flags.skill) {
    throw new UsageError("Cannot use --skill-dir without --skill", { next: "Add --skill" });
  }
  const print = (line: string) => outputTo(Deno.stdout).write(`${line}\n`);
  const skillPath = join(flags["skill-dir"] ?? ".claude/skills", SKILL_FILE);
  for (const [path, text] of Object.entries(flags.skill ? { [skillPath]: SKILL } : templatesFor(Deno.cwd()))) {
    print(await writeIfAbsent(path, text) ? `Wrote ${path}` : `Kept ${path}, which is there already`);
  }
  if (flags.skill) return 0;
  if ((repositoryOf(Deno.cwd()) ?? Deno.cwd()) !== Deno.cwd()) {
    print(
      `Note: GitHub reads workflows only at the top of a repository. Move ${WORKFLOW_FILE} there, and adjust its paths`,
    );
  }
  const ignored = await Deno.readTextFile(".gitignore").catch(() => "");
  if (!ignored.includes(".tabspec")) print("Note: Runs go under .tabspec/, so add that to .gitignore");
  print("Next: npx tabspec run");
  return 0;
}
