import { delimiter, isAbsolute, join } from "node:path";
import { statOf } from "../base/stat_of.ts";
import type { Machine } from "./machine.ts";

export function isExecutable(path: string): boolean {
  const stat = statOf(path);
  return stat !== undefined && stat.isFile && ((stat.mode ?? 0o111) & 0o111) !== 0;
}

/** Where a command is on PATH. Relative entries are skipped, so that a project's own file is never run by chance. */
export function which(command: string, machine: Machine): string | undefined {
  const folders = (machine.env("PATH") ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, command)).find(isExecutable);
}
