/** Takes out what a script did only to see the page, once its refs have become selectors. */
import type { Node } from "@babel/types";
import { declaredBy, namesByStatement } from "./needs.ts";
import { methodOf, nodesIn, Tree } from "./tree.ts";

const LOOKS = /^(observe|ariaSnapshot)$/;
const ONLY_COMPUTES =
  /^(find|findLast|filter|map|flatMap|slice|at|join|split|match|test|exec|includes|startsWith|endsWith|trim|toLowerCase|stringify|log)$/;

function isHarmless(node: Node): boolean {
  if (/^(Assignment|Update|New|Yield|TaggedTemplate)Expression$|^ThrowStatement$/.test(node.type)) return false;
  if (node.type !== "CallExpression" && node.type !== "OptionalCallExpression") return true;
  const { callee } = node;
  if (callee.type === "Identifier") return /^(display|String|Number)$/.test(callee.name);
  const method = "property" in callee && callee.property.type === "Identifier" ? callee.property.name : "";
  return LOOKS.test(method) || ONLY_COMPUTES.test(method);
}

export function withoutLooks(code: string): string {
  const tree = new Tree(code);
  const names = namesByStatement(tree);
  const seen = new Set<string>();
  const idle = new Set(tree.statements.filter((statement) => {
    if (!/^(Expression|Return)Statement$|^VariableDeclaration$/.test(statement.type)) return false;
    const nodes = nodesIn(statement);
    const looks = nodes.some((node) => LOOKS.test(methodOf(node) ?? "")) ||
      names.get(statement)?.some((name) => seen.has(name));
    if (!looks || !nodes.every(isHarmless)) return false;
    for (const name of declaredBy(statement)) seen.add(name);
    return true;
  }));
  for (let size = -1; size !== idle.size;) {
    size = idle.size;
    const used = new Set(tree.statements.flatMap((statement) => idle.has(statement) ? [] : names.get(statement) ?? []));
    for (const statement of idle) if (declaredBy(statement).some((name) => used.has(name))) idle.delete(statement);
  }
  if (idle.size === tree.statements.length) return code;
  const removals = [...idle].map((statement) => {
    const removal = tree.removalOf(statement);
    // A script that was nothing else takes its empty line with it.
    const isAlone = code.endsWith("\n\n", removal.start) && code[removal.end] === "\n";
    const isAtEnd = code[removal.end] === "\n" && code[removal.end - 1] !== "\n";
    const start = isAtEnd ? code.slice(0, removal.start).replace(/ +$/, "").length : removal.start;
    return { ...removal, start, end: removal.end + Number(isAlone) };
  });
  return `${tree.edited(removals).trim()}\n`;
}
