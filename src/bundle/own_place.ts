/** What a module can ask about where it is: `import.meta`, `__dirname` and `__filename`. */
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Node, Program } from "@babel/types";
import { namesOf } from "./bound_names.ts";
import { isTypeOnly } from "./namespaces.ts";
import type { Source } from "./types.ts";

/** A module from a URL has neither. */
function pathsOf(url: URL): { filename?: string; dirname?: string } {
  const filename = url.protocol === "file:" ? fileURLToPath(url) : undefined;
  return filename ? { filename, dirname: dirname(filename) } : {};
}

/** The paths stand in the code, so a result that could depend on them is not reused in another folder. */
export function importMeta(url: URL, isMain: boolean): string {
  // A call, since a bracket at the start of a statement could join it to the line above.
  return `Object(${JSON.stringify({ url, ...pathsOf(url), main: isMain })})`;
}

function boundBy(statement: Node): string[] {
  const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
  if (!node || isTypeOnly(node)) return [];
  if (node.type === "ImportDeclaration") return node.specifiers.map(({ local }) => local.name);
  return node.type === "VariableDeclaration" ? namesOf(node) : [];
}

/** Declares those of CommonJS's two names that the module mentions and does not declare itself. */
export function placeVariables({ text }: Source, program: Program, url: URL): string {
  return Object.entries(pathsOf(url))
    .map(([key, path]) => [`__${key}`, path] as const)
    .filter(([name]) => text.includes(name) && !program.body.flatMap(boundBy).includes(name))
    .map(([name, path]) => `var ${name} = ${JSON.stringify(path)};`).join("");
}
