import { execFileSync } from "node:child_process";
import { extname } from "node:path";
import { callBlocks } from "./calls_page.ts";
import { commandBlocks } from "./commands_page.ts";
import { configTypes } from "./config_types.ts";
import { withBlocks } from "./markdown.ts";
import { settingBlocks } from "./settings_page.ts";

export const ROOT = new URL("../../", import.meta.url);

function formatted(path: string, input: string): string {
  const args = ["fmt", `--ext=${extname(path).slice(1)}`, "-"];
  return execFileSync(Deno.execPath(), args, { cwd: ROOT, input, encoding: "utf8" });
}

function page(path: string, blocks: Record<string, string>): [string, string] {
  return [path, withBlocks(path, Deno.readTextFileSync(new URL(path, ROOT)), blocks)];
}

/** What each generated file should hold, by its path in the repository. */
export async function generateFiles(): Promise<Record<string, string>> {
  const files: [string, string][] = [
    page("docs/reference/settings.md", settingBlocks()),
    page("docs/reference/commands.md", await commandBlocks()),
    page("docs/reference/calls.md", callBlocks()),
    ["types/runner/config.d.ts", configTypes()],
  ];
  return Object.fromEntries(files.map(([path, text]) => [path, formatted(path, text)]));
}
