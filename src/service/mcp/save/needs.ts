/** Finds the statements that a spec needs for their names: helpers, values and imports of scripts that it leaves out. */
import type { Node } from "@babel/types";
import { namesOf } from "../../../bundle/bound_names.ts";
import { outerVariablesIn, SCOPE } from "./names.ts";
import { isFunction, methodOf, nodesIn, type Tree } from "./tree.ts";

const MUTATES = /^(push|unshift|splice|set|add|delete|sort|reverse|pop|shift)$/;

export interface Offering {
  tree: Tree;
  /** The statements that the spec has. It gains those that are needed. */
  kept: Set<Node>;
  /** Those that it may have. */
  spare: Node[];
}

export function declaredBy(statement: Node): string[] {
  if (statement.type === "ImportDeclaration") return statement.specifiers.map(({ local }) => local.name);
  return namesOf(statement.type === "ExportNamedDeclaration" ? statement.declaration ?? null : statement);
}

/** `list`, for `list[0].name` and for `globalThis.list`. */
function rootsOf(node: Node): string[] {
  if (node.type !== "MemberExpression") return namesOf(node);
  const isGlobal = node.object.type === "Identifier" && node.object.name === "globalThis";
  return isGlobal ? namesOf(node.property) : rootsOf(node.object);
}

function changedBy(statement: Node): string[] {
  const declaresFunction = isFunction(statement) ||
    (statement.type === "VariableDeclaration" && statement.declarations.every(({ init }) => init && isFunction(init)));
  return declaresFunction ? [] : nodesIn(statement).flatMap((node) => {
    if (node.type === "AssignmentExpression") return rootsOf(node.left);
    if (node.type === "UpdateExpression") return rootsOf(node.argument);
    return node.type === "CallExpression" && MUTATES.test(methodOf(node) ?? "") ? rootsOf(node.callee) : [];
  }).filter((name) => !SCOPE.includes(name));
}

/** By top-level statement, the outer names in it. */
export function namesByStatement(tree: Tree): Map<Node, string[]> {
  const groups = Map.groupBy(outerVariablesIn(tree), (node) => tree.ancestorsOf(node).at(-2)!);
  return new Map([...groups].map(([statement, nodes]) => [statement, nodes.map(({ name }) => name)]));
}

/** @returns The names that no script up to their use declares. */
function gather(scripts: Offering[], wanted: string[]): string[] {
  const needed = new Set(wanted);
  for (const { tree, kept, spare } of scripts.toReversed()) {
    const names = namesByStatement(tree);
    for (let size = -1; size !== kept.size;) {
      size = kept.size;
      for (const statement of kept) for (const name of names.get(statement) ?? []) needed.add(name);
      for (const statement of spare) {
        if ([...declaredBy(statement), ...changedBy(statement)].some((name) => needed.has(name))) kept.add(statement);
      }
    }
    // The next script to declare one of these means another variable by it.
    for (const statement of kept) for (const name of declaredBy(statement)) needed.delete(name);
    for (const name of SCOPE) needed.delete(name);
  }
  return [...needed];
}

export function keepNeeded(scripts: Offering[]): void {
  // A helper may use a name that only a later script declares.
  const undeclared = gather(scripts, []).filter((name) => !(name in globalThis));
  if (undeclared.length) gather(scripts, undeclared);
}
