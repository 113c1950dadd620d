/** MCP's replies, as text for a shell. */
import { join } from "node:path";
import { fromBase64 } from "../../base/value_codec.ts";
import type { Block } from "../mcp/replies.ts";
import type { TabWords } from "../mcp/tabs.ts";

export const SHELL_WORDS: TabWords = {
  run: "tabspec exec",
  close: "tabspec tabs close",
  save: "tabspec tabs save",
  reopen: "Run tabspec exec again, with the flags that opened the tab, for a blank one in its place",
};

const COMMANDS: Record<string, string> = {
  run_script: SHELL_WORDS.run,
  save_spec: SHELL_WORDS.save,
  close_tab: SHELL_WORDS.close,
  list_tabs: "tabspec tabs",
  run_specs: "tabspec run",
  verify_run: "tabspec verify",
};

/**
 * Advice that names MCP's tools and their arguments, with the shell's commands and flags in their place.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(inShellWords("Next: Call run_script, or pass overwrite: true"), "Next: Run tabspec exec, or pass --overwrite");
 * assert.equal(inShellWords('- button "run_script"'), '- button "run_script"');
 * ```
 */
export function inShellWords(text: string): string {
  return text.replace(/^ *(Next|Note): .*/gm, (advice) =>
    advice
      .replace(/\bCall (?=[a-z]+_[a-z]+\b)/g, "Run ")
      .replace(/\b(run_script|save_spec|close_tab|list_tabs|run_specs|verify_run)\b/g, (tool) => COMMANDS[tool]!)
      .replace(/pass overwrite: true|ask to overwrite it/, "pass --overwrite")
      .replace("`scripts`", "--scripts")
      .replace("raise timeoutMs", "raise --timeout"));
}

export interface PicturePlace {
  folder: string;
  /** The start of each file's name. */
  prefix: string;
}

/** Writes each picture to a file, and puts a line with its path in its place. */
export async function withPicturesSaved(blocks: Block[], { folder, prefix }: PicturePlace): Promise<string[]> {
  const texts: string[] = [];
  let count = 0;
  for (const [index, block] of blocks.entries()) {
    if (typeof block === "string") {
      texts.push(block);
      continue;
    }
    // A screenshot is in a file already, at its full size, and the line before it says where.
    const before = blocks[index - 1];
    if (typeof before === "string" && /(^|\n)Screenshot, .*: \/.*$/.test(before)) continue;
    const ending = /^image\/([a-z]+)/.exec(block.mimeType)?.[1] ?? "bin";
    const path = join(folder, `${prefix}-${++count}.${ending}`);
    await Deno.mkdir(folder, { recursive: true });
    await Deno.writeFile(path, fromBase64(block.data));
    texts.push(`Picture: ${path}`);
  }
  return texts;
}
