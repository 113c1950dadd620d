/** Adds rules to the config's `volatile`, and leaves its comments and layout as they are. */
import { join } from "node:path";
import { applyEdits, findNodeAtLocation, modify, parseTree } from "jsonc-parser";
import { EnvironmentError, messageOf } from "../base/errors.ts";
import { statOf } from "../base/stat_of.ts";
import { decodeText } from "../base/text.ts";
import type { PlacedRule } from "../evidence/volatile.ts";
import { CONFIG_FILE } from "./config.ts";

function withRule(text: string, rule: PlacedRule): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  // It goes in as a short value, so that each rule stays on one line.
  const marked = applyEdits(text, modify(text, ["volatile", -1], 0, { formattingOptions, isArrayInsertion: true }));
  const { offset, length } = findNodeAtLocation(parseTree(marked)!, ["volatile"])!.children!.at(-1)!;
  return applyEdits(marked, [{ offset, length, content: JSON.stringify(rule, null, 1).replace(/\n */g, " ") }]);
}

export async function addVolatileRules(root: string, rules: PlacedRule[]): Promise<void> {
  const path = join(root, CONFIG_FILE);
  try {
    const text = statOf(path) ? decodeText(await Deno.readFile(path)) : "{}\n";
    await Deno.writeTextFile(path, rules.reduce(withRule, text));
  } catch (error) {
    throw new EnvironmentError(`Cannot write ${path}: ${messageOf(error)}`, { next: "Add the rules above by hand" });
  }
}
