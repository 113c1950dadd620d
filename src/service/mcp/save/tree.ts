/** A parsed script, with what its rewriting needs to ask. */
import type { CallExpression, Node } from "@babel/types";
import type { SourcePosition } from "../../../base/errors.ts";
import { Lines } from "../../../bundle/lines.ts";
import { STDIN_ID } from "../../../evidence/file_evidence.ts";
import { parseScript, type Script, spanOf, walk } from "../../../bundle/parse.ts";
import { applyEdits, type Edit, Rewrite, type Span } from "../../../bundle/rewrite.ts";

export class Tree {
  readonly script: Script;
  /** Parents first. */
  readonly nodes: Node[] = [];
  readonly #parents = new Map<Node, Node>();
  #lines: Lines | undefined;

  constructor(text: string) {
    this.script = parseScript({ name: STDIN_ID, text });
    walk(this.script.program, (parent) => {
      this.nodes.push(parent);
      walk(parent, (node) => node === parent || (this.#parents.set(node, parent), false));
    });
  }

  get statements(): Node[] {
    return this.script.program.body;
  }

  parentOf(node: Node): Node | undefined {
    return this.#parents.get(node);
  }

  /** Innermost first. */
  ancestorsOf(node: Node): Node[] {
    const parent = this.parentOf(node);
    return parent ? [parent, ...this.ancestorsOf(parent)] : [];
  }

  textOf(node: Node): string {
    const { start, end } = spanOf(node);
    return this.script.source.text.slice(start, end);
  }

  /** Where `position` is in the text, if it is in this script. */
  offsetOf(position: SourcePosition | undefined): number | undefined {
    if (position?.file !== STDIN_ID) return undefined;
    return (this.#lines ??= new Lines(this.script.source.text)).offsetOf(position.line, position.column);
  }

  /** The top-level statement that `position` is in. */
  statementAt(position: SourcePosition | undefined): Node | undefined {
    const offset = this.offsetOf(position);
    return offset === undefined ? undefined : this.statements.findLast((node) => spanOf(node).start <= offset);
  }

  /** The call of a member whose name stands at `position`. */
  callAt(position: SourcePosition | undefined): CallExpression | undefined {
    const offset = this.offsetOf(position);
    return this.nodes.find((node): node is CallExpression =>
      node.type === "CallExpression" && node.callee.type === "MemberExpression" && node.callee.property.start === offset
    );
  }

  /** Takes out a statement, and its line if it has that to itself. */
  removalOf(statement: Node): Edit {
    const { text } = this.script.source;
    const { start, end } = spanOf(statement);
    const isFirst = /(^|\n)[ \t]*$/.test(text.slice(0, start));
    const [after] = (isFirst ? /^[ \t]*(\/\/.*)?(\r?\n)?/ : /^[ \t]*/).exec(text.slice(end, this.script.code.end))!;
    // Without semicolons, its neighbours could run together.
    return { start, end: end + after.length, text: /^\s*[([`]/.test(text.slice(end + after.length)) ? ";" : "" };
  }

  edited(edits: Edit[], span: Span = this.script.code): string {
    return new Rewrite(this.script.source, applyEdits(span, edits)).text;
  }
}

/** `root` and all below it, parents first. */
export function nodesIn(root: Node): Node[] {
  const nodes: Node[] = [];
  walk(root, (node) => void nodes.push(node));
  return nodes;
}

/** A string as code, in the quotes that need fewer escapes. */
export function literalOf(text: string): string {
  const written = JSON.stringify(text);
  return text.includes('"') && !text.includes("'") ? `'${written.slice(1, -1).replaceAll('\\"', '"')}'` : written;
}

export function isFunction(node: Node): boolean {
  return /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/.test(
    node.type,
  );
}

/** The function that holds a script's steps, if `statement` gives one: its default export, or one that stands alone. */
export function mainIn(statement: Node): Node | undefined {
  if (statement.type === "ExportDefaultDeclaration") return statement.declaration;
  return statement.type === "ExpressionStatement" && isFunction(statement.expression)
    ? statement.expression
    : undefined;
}

/** `click`, for `tab.click(…)`. */
export function methodOf(node: Node | undefined): string | undefined {
  if (node?.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
  const { property, computed } = node.callee;
  return !computed && property.type === "Identifier" ? property.name : undefined;
}

export function stringOf(node: Node): string | undefined {
  if (node.type === "TemplateLiteral" && !node.expressions.length) return node.quasis[0]?.value.cooked ?? undefined;
  return node.type === "StringLiteral" ? node.value : undefined;
}

/** Whether `node` lies in a function that is sent to the page, and so sees none of the script's variables. */
export function runsInPage(tree: Tree, node: Node): boolean {
  return tree.ancestorsOf(node).some((ancestor) =>
    isFunction(ancestor) &&
    /^(evaluate\w*|\$\$?eval|waitForFunction|addInitScript)$/.test(methodOf(tree.parentOf(ancestor)) ?? "")
  );
}
