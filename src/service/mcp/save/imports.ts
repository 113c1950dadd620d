/** The imports of several scripts as one list, seen from the spec's folder. */
import { posix } from "node:path";
import type { ImportDeclaration } from "@babel/types";
import { spanOf } from "../../../bundle/parse.ts";
import { builtinFor } from "../../../bundle/specifiers.ts";
import { type Names, SCOPE } from "./names.ts";
import type { Tree } from "./tree.ts";

/** A script imports from the workspace's root, and a spec from its own folder. */
export function rebase(specifier: string, specId: string): string {
  if (!/^\.\.?(\/|$)/.test(specifier)) return specifier;
  const depth = specId.split("/").length - 1;
  const folder = posix.dirname(specId);
  const target = posix.normalize(specifier);
  if (target.startsWith(`${folder}/`) && depth) return `./${target.slice(folder.length + 1)}`;
  return depth ? `${"../".repeat(depth)}${target}` : specifier;
}

export class Imports {
  readonly lines: string[] = [];
  /** The name in the file of each thing that has been imported. */
  readonly #given = new Map<string, string>();

  constructor(readonly names: Names, readonly specId: string) {}

  add(node: ImportDeclaration, tree: Tree): void {
    const attributes = tree.script.source.text.slice(spanOf(node.source).end, spanOf(node).end).replace(/;$/, "");
    const from = JSON.stringify(rebase(node.source.value, this.specId)) + attributes;
    const whole: string[] = [];
    const named: string[] = [];
    for (const specifier of node.specifiers) {
      const { name } = specifier.local;
      const what = specifier.type === "ImportSpecifier"
        ? tree.textOf(specifier.imported)
        : specifier.type === "ImportDefaultSpecifier"
        ? "default"
        : "*";
      if (builtinFor(node.source.value) === "tabspec" && what === name && SCOPE.includes(name)) continue;
      const type = node.importKind === "type" || ("importKind" in specifier && specifier.importKind === "type");
      const key = JSON.stringify([from, what, type]);
      const earlier = this.#given.get(key);
      if (earlier) {
        this.names.alias(name, earlier);
        continue;
      }
      const given = this.names.declare(name, { isKept: false });
      this.#given.set(key, given);
      if (what === "*") whole.push(`* as ${given}`);
      else if (what === "default" && !type && !whole.length) whole.push(given);
      else named.push(`${type ? "type " : ""}${what === given ? given : `${what} as ${given}`}`);
    }
    const clause = [...whole, ...named.length ? [`{ ${named.join(", ")} }`] : []].join(", ");
    const line = clause ? `import ${clause} from ${from};` : `import ${from};`;
    if ((clause || !node.specifiers.length) && !this.lines.includes(line)) this.lines.push(line);
  }
}
