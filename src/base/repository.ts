import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The top of the Git repository that holds `folder`, if one does. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}
