import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** The nearest folder that has a `package.json`, from `folder` upwards. */
export function packageFolder(folder: string): string | undefined {
  if (existsSync(join(folder, "package.json"))) return folder;
  return dirname(folder) === folder ? undefined : packageFolder(dirname(folder));
}
