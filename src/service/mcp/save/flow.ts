/** Lets a script run on into the next one: its default export is called, and its `return` ends it alone. */
import type { Node, ReturnStatement } from "@babel/types";
import { namesOf } from "../../../bundle/bound_names.ts";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import { type Names, SCOPE } from "./names.ts";
import { isFunction, mainIn, Tree } from "./tree.ts";

export function argumentFor(main: Node): string {
  const [parameter] = "params" in main && Array.isArray(main.params) ? main.params : [main];
  if (!parameter) return "";
  const keys = parameter.type === "ObjectPattern"
    ? parameter.properties.map((each) => each.type === "ObjectProperty" ? namesOf(each.key)[0] : undefined)
    : [undefined];
  return `{ ${SCOPE.filter((name) => keys.includes(undefined) || keys.includes(name)).join(", ")} }`;
}

/** The same script in statements alone: no exports, and its main function, if it has one, called at the end. */
export function withoutExports(tree: Tree, names: Names): string {
  const edits: Edit[] = [];
  let call = "";
  for (const node of tree.statements) {
    const { start, end } = spanOf(node);
    const main = mainIn(node);
    if (main) {
      const own = main.type === "FunctionDeclaration" ? main.id?.name : undefined;
      const name = own ?? names.unwritten("steps");
      const bracket = main.extra?.parenStart;
      edits.push({
        start,
        end: typeof bracket === "number" ? bracket : spanOf(main).start,
        text: own ? "" : `const ${name} = `,
      });
      call = `${name}(${argumentFor(main)})`;
    } else if (node.type === "ExportNamedDeclaration" && !node.source) {
      edits.push({ start, end: node.declaration ? spanOf(node.declaration).start : end, text: "" });
      const chosen = node.specifiers.find(({ exported }) => tree.textOf(exported) === "default");
      if (chosen?.type === "ExportSpecifier") call = `${chosen.local.name}(${argumentFor(chosen)})`;
    }
  }
  return tree.edited(edits) + (call && `\nreturn await ${call};`);
}

/** What remains of `return …` when nobody takes the value. */
function effectOf({ argument }: ReturnStatement, tree: Tree): string {
  if (!argument) return "";
  const text = tree.textOf(argument);
  if (argument.type === "AwaitExpression") return `${text};`;
  if (argument.type === "CallExpression") return `await ${text};`;
  const acts = tree.nodes.some((node) =>
    /^(Await|Call|OptionalCall|New|Assignment|Update)Expression$/.test(node.type) &&
    (node === argument || tree.ancestorsOf(node).includes(argument))
  );
  if (!acts) return "";
  return /^(Object|Array)Expression$|^TemplateLiteral$/.test(argument.type) ? `display(${text});` : `await (${text});`;
}

/** `code`, which was made from `tree`, one level further in, unless that would change a text of several lines. */
export function indented(code: string, tree: Tree): string {
  const hasLongText = tree.nodes.some((node) =>
    /^(Template|String)Literal$/.test(node.type) && tree.textOf(node).includes("\n")
  );
  return hasLongText ? code : code.replace(/^(?=.)/gm, "  ");
}

/** The script without top-level `return`. One that may end early goes into a block, and leaves by `label`. */
export function withoutReturns(code: string, label: string): string {
  const tree = new Tree(code);
  const returns = tree.nodes.filter((node): node is ReturnStatement =>
    node.type === "ReturnStatement" && !tree.ancestorsOf(node).some(isFunction)
  );
  const isLast = (node: Node) => node === tree.statements.at(-1);
  const edits = returns.map((node): Edit => {
    const effect = effectOf(node, tree);
    const exit = effect ? `{ ${effect} break ${label}; }` : `break ${label};`;
    return { ...spanOf(node), text: isLast(node) ? effect : exit };
  });
  if (returns.every(isLast)) return tree.edited(edits);

  // Later scripts must still see what it declares.
  const hoisted: string[] = [];
  for (const node of tree.statements) {
    const { start, end } = spanOf(node);
    if (node.type === "VariableDeclaration" && /^(const|let)$/.test(node.kind)) {
      edits.push({ start, end: start + node.kind.length, text: "var" });
    } else if (node.type === "ClassDeclaration") {
      edits.push({ start, end: start, text: `var ${node.id!.name} = ` }, { start: end, end, text: ";" });
    } else if (node.type === "FunctionDeclaration") {
      hoisted.push(tree.textOf(node));
      edits.push({ start, end, text: "" });
    }
  }
  const body = tree.edited(edits).trim();
  return [...hoisted, `${label}: {`, indented(body, tree), "}"].join("\n");
}

/** Without its semicolon, a statement could run on into whatever comes to stand after it. */
export function withSemicolons(code: string): string {
  const tree = new Tree(code);
  const open = tree.statements.filter((node) =>
    !tree.textOf(node).endsWith(";") &&
    (/^(Expression|Return)Statement$|^VariableDeclaration$/.test(node.type) || !tree.textOf(node).endsWith("}"))
  );
  return tree.edited(open.map((node) => ({ start: spanOf(node).end, end: spanOf(node).end, text: ";" })));
}
