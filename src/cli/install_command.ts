import { tryStart } from "../drivers/headless/launch.ts";
import { ensureBrowser } from "../install/ensure_browser.ts";
import { outputTo, say } from "../report/terminal.ts";
import { parseFlags, refusePositionals } from "./flags.ts";

export const COMMAND = {
  usage: "install [--headed]",
  summary: "Finds a browser, or installs or downloads one, and prints its path.",
  example: "tabspec install",
  flags: { headed: { help: "Get a full browser, which can show a window" } },
};

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  refusePositionals(COMMAND, positionals);
  const { path, version } = await ensureBrowser({ headed: !!flags.headed, say, tryStart });
  say(`Using ${version}`);
  outputTo(Deno.stdout).write(`${path}\n`);
  return 0;
}
