import { UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { ensureBrowser } from "../install/ensure_browser.ts";

/** `tabspec install [--headed]`. Standard output gets the browser's path alone, for scripts to use. */
export async function installCommand(args: string[]): Promise<number> {
  const unknown = args.find((arg) => arg !== "--headed");
  if (unknown !== undefined) {
    throw new UsageError(`Unknown argument ${quote(unknown)}`, { next: "Run: tabspec install [--headed]" });
  }
  const { path, version } = await ensureBrowser({ headed: args.length > 0, say: console.error });
  console.error(`Using ${version}`);
  console.log(path);
  return 0;
}
