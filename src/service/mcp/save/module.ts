/** A joined script as a file with one Playwright test. */
import type { Identifier } from "@babel/types";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import { indented } from "./flow.ts";
import { outerVariablesIn } from "./names.ts";
import { PlaywrightCalls } from "./playwright_calls.ts";
import { Tree } from "./tree.ts";

const FIXTURES = ["page", "tab", "browser"];
const FROM_TABSPEC = ["display", "params", "read", "secret", "tool", "wait"];

function renaming(tree: Tree, node: Identifier, name: string): Edit {
  const parent = tree.parentOf(node);
  const isShorthand = parent?.type === "ObjectProperty" && parent.shorthand && name !== node.name;
  return { ...spanOf(node), text: isShorthand ? `${node.name}: ${name}` : name };
}

/**
 * @param script It has no top-level `return` or `export`.
 * @param unique The selectors that are known to match one element.
 * @returns The file, and the calls that it makes on the `tab` fixture.
 */
export function asModule(script: string, title: string, unique: Set<string>): { code: string; onTab: string[] } {
  const tree = new Tree(script);
  const calls = new PlaywrightCalls(tree, unique);
  const onTab = new Set<string>();
  const edits = outerVariablesIn(tree).flatMap((node): Edit[] => {
    const parent = tree.parentOf(node);
    if (node.name === "wait" && parent?.type === "CallExpression" && parent.callee === node) {
      return [renaming(tree, node, "page.waitForTimeout")];
    }
    if (node.name !== "tab" && node.name !== "page") return [];
    const translated = calls.editsFor(node);
    if (!translated) onTab.add(calls.linkOn(node)?.method ?? "the tab as a value");
    return [renaming(tree, node, translated ? "page" : "tab"), ...translated ?? []];
  });
  const imports = tree.statements.filter(({ type }) => type === "ImportDeclaration");
  const body = tree.edited([...edits, ...imports.map((node) => tree.removalOf(node))]).trim();

  const used = new Set(outerVariablesIn(new Tree(body)).map(({ name }) => name));
  const among = (names: string[]) => names.filter((name) => used.has(name)).join(", ");
  const lines = [
    `import { ${used.has("expect") ? "expect, " : ""}test } from "@playwright/test";`,
    ...used.has("assert") ? ['import assert from "node:assert/strict";'] : [],
    ...among(FROM_TABSPEC) ? [`import { ${among(FROM_TABSPEC)} } from "tabspec";`] : [],
    ...imports.map((node) => tree.textOf(node)),
    "",
    `test(${JSON.stringify(title)}, async (${among(FIXTURES) && `{ ${among(FIXTURES)} }`}) => {`,
    indented(body, tree),
    "});",
  ];
  return { code: `${lines.join("\n")}\n`, onTab: [...onTab] };
}
