/** A parsed script, with what its rewriting needs to ask. */
import type { Node } from "@babel/types";
import { STDIN_ID } from "../../../evidence/file_evidence.ts";
import { parseScript, type Script, spanOf, walk } from "../../../bundle/parse.ts";
import { applyEdits, type Edit, Rewrite, type Span } from "../../../bundle/rewrite.ts";

export class Tree {
  readonly script: Script;
  /** Parents first. */
  readonly nodes: Node[] = [];
  readonly #parents = new Map<Node, Node>();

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

  edited(edits: Edit[], span: Span = this.script.code): string {
    return new Rewrite(this.script.source, applyEdits(span, edits)).text;
  }
}

export function isFunction(node: Node): boolean {
  return /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/.test(
    node.type,
  );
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
