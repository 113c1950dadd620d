/** Keeps the names of several scripts apart in one file, by numbering those that are declared again. */
import type { Identifier, Node } from "@babel/types";
import { namesOf } from "../../../bundle/bound_names.ts";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import { isFunction, runsInPage, type Tree } from "./tree.ts";

/** What every script is given anew. */
export const SCOPE = "tab page browser assert expect wait display console read params secret tool".split(" ");

function isVariable(tree: Tree, node: Node): node is Identifier {
  if (node.type !== "Identifier") return false;
  const parent = tree.parentOf(node)!;
  const isKey = ("key" in parent && parent.key === node) || ("property" in parent && parent.property === node);
  if (isKey) return "computed" in parent && !!parent.computed;
  if (parent.type === "TSQualifiedName") return parent.left === node;
  return !/^(TSEnumMember|PrivateName|MetaProperty)$/.test(parent.type) ||
    ("initializer" in parent && parent.initializer === node);
}

export function variablesIn(tree: Tree): Identifier[] {
  return tree.nodes.filter((node) => isVariable(tree, node)).filter((node) => !runsInPage(tree, node));
}

function declaredIn(scope: Node): string[] {
  if (isFunction(scope) && "params" in scope && Array.isArray(scope.params)) return scope.params.flatMap(namesOf);
  if (scope.type === "BlockStatement") return scope.body.flatMap(namesOf);
  if (scope.type === "CatchClause") return namesOf(scope.param ?? null);
  const head = scope.type === "ForStatement"
    ? scope.init
    : /^For(In|Of)/.test(scope.type) && "left" in scope && scope.left;
  return head && head.type === "VariableDeclaration" ? namesOf(head) : [];
}

/** The variables that belong to the top level, or to no part of the script. */
export function outerVariablesIn(tree: Tree): Identifier[] {
  return variablesIn(tree).filter((node) =>
    !tree.ancestorsOf(node).some((scope) => declaredIn(scope).includes(node.name))
  );
}

export class Names {
  /** What each name stands for in the current script, where that is another name. */
  #local = new Map<string, string>();
  /** The same, for variables that outlive their script. */
  readonly #kept = new Map<string, string>();
  readonly #declared = new Set(SCOPE);
  readonly #written: Set<string>;
  /** What earlier scripts took from the runtime, which a later declaration would hide from them. */
  readonly #globals = new Set<string>();

  constructor(trees: Tree[]) {
    this.#written = new Set(
      trees.flatMap(({ nodes }) => nodes.flatMap((node) => node.type === "Identifier" ? node.name : [])),
    );
  }

  startScript(): void {
    this.#local = new Map(this.#kept);
  }

  /** A name like `name` that stands nowhere. */
  unwritten(name: string): string {
    let unused = name;
    for (let n = 2; this.#written.has(unused) || this.#declared.has(unused); n++) unused = `${name}${n}`;
    this.#written.add(unused);
    return unused;
  }

  /** @returns The name that it has in the file. */
  declare(name: string, { isKept }: { isKept: boolean }): string {
    const given = this.#declared.has(name) || this.#globals.has(name) ? this.unwritten(name) : name;
    this.#declared.add(given);
    this.alias(name, given);
    if (isKept && !SCOPE.includes(name)) this.#kept.set(name, given);
    return given;
  }

  alias(name: string, given: string): void {
    this.#local.set(name, given);
  }

  /** Every variable of a name is renamed alike, inner ones too, which keeps the meaning without a look at scopes. */
  renames(tree: Tree): Edit[] {
    return variablesIn(tree).flatMap((node) => {
      const given = this.#local.get(node.name) ?? node.name;
      if (node.name in globalThis) this.#globals.add(node.name);
      if (given === node.name) return [];
      const { start } = spanOf(node);
      const isShorthand = tree.ancestorsOf(node).slice(0, 2)
        .some((outer) => outer.type === "ObjectProperty" && outer.shorthand && outer.start === start);
      return { start, end: start + node.name.length, text: isShorthand ? `${node.name}: ${given}` : given };
    });
  }
}
