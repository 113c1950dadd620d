/** Finds where a script's top level calls one of its own async functions without `await`. */
import type { Node, Program } from "@babel/types";
import { spanOf } from "./parse.ts";
import type { Edit } from "./rewrite.ts";

function isAsyncFunction(node: Node | null | undefined): boolean {
  return !!node && "async" in node && !!node.async && !("generator" in node && node.generator);
}

function asyncNamesIn(statement: Node): string[] {
  const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
  if (node?.type === "FunctionDeclaration") return node.id && isAsyncFunction(node) ? [node.id.name] : [];
  if (node?.type !== "VariableDeclaration") return [];
  return node.declarations.flatMap(({ id, init }) => id.type === "Identifier" && isAsyncFunction(init) ? id.name : []);
}

/** The expressions whose value is thrown away, as in `if (import.meta.main) void main()`. */
function discardedIn(node: Node): Node[] {
  if (node.type === "IfStatement") return [node.consequent, node.alternate ?? []].flat().flatMap(discardedIn);
  if (node.type === "BlockStatement") return node.body.flatMap(discardedIn);
  if (node.type === "TryStatement") return discardedIn(node.block);
  if (node.type !== "ExpressionStatement") return [];
  const { expression } = node;
  return [expression.type === "UnaryExpression" && expression.operator === "void" ? expression.argument : expression];
}

/** What is called at the start of a chain such as `main().catch(…)`. */
function firstCallee(node: Node): Node | undefined {
  if (node.type !== "CallExpression") return undefined;
  const { callee } = node;
  if (callee.type !== "MemberExpression") return callee;
  const isChained = callee.property.type === "Identifier" && /^(then|catch|finally)$/.test(callee.property.name);
  return isChained ? firstCallee(callee.object) : undefined;
}

/** Hands each such function to the sandbox, which can then name it if the script ends before it. */
export function watchFloatingCalls({ body }: Program): Edit[] {
  const names = new Set(body.flatMap(asyncNamesIn));
  return body.flatMap(discardedIn).flatMap((expression) => {
    const callee = firstCallee(expression);
    const name = callee?.type === "Identifier" ? callee.name : "";
    if (!callee || !(names.has(name) || isAsyncFunction(callee))) return [];
    const { start, end } = spanOf(callee);
    return [{ start, end: start, text: `__tabspec.watch(${JSON.stringify(name)}, ` }, { start: end, end, text: ")" }];
  });
}
