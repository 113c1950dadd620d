/** Follows a module's code as it loads. It knows only forms that call none of the user's functions, and gives up at any other. */
import type { CallExpression, Node, ObjectExpression } from "@babel/types";
import { namesOf } from "../bound_names.ts";

/** Ends the search, at code through which tests may share state. */
export class Shared extends Error {
  constructor(readonly node: Node, why: string) {
    super(why);
  }
}

/** esbuild's own helpers, and its wrappers of our built-in modules. */
const GLUE =
  /^(__(create|defProp|get(OwnProp(Desc|Names)|ProtoOf)|hasOwnProp|esm|commonJS|copyProps|toESM|reExport)|init_define_import_meta|require_(tabspec|node_assert\w*))$/;
const STATELESS_MODULE = /^(tabspec|node:assert(\/strict)?)$/;

export function isFunction(node: Node): boolean {
  return /^(ArrowFunctionExpression|Function(Expression|Declaration)|ObjectMethod)$/.test(node.type);
}

export function nameOf(node: Node): string | undefined {
  return node.type === "Identifier" ? node.name : node.type === "StringLiteral" ? node.value : undefined;
}

export function calledName({ callee }: CallExpression): string | undefined {
  const called = callee.type === "SequenceExpression" ? callee.expressions.at(-1)! : callee;
  return nameOf(called.type === "MemberExpression" ? called.property : called);
}

export class Loading {
  /** By name, how many levels of objects a variable holds: 0 for a primitive or a function. */
  readonly depths = new Map<string, number>();
  /** The names of `test`, `expect` and their like. */
  readonly api = new Set<string>(["__tabspec"]);
  /** The functions and classes that exist once the module has loaded. */
  readonly later: Node[] = [];

  statement(node: Node): void {
    switch (node.type) {
      case "EmptyStatement":
      case "ContinueStatement":
        return;
      case "Program":
      case "BlockStatement":
        return node.body.forEach((each) => this.statement(each));
      case "ExpressionStatement":
        return void (this.#isApi(node.expression) || this.#depthOf(node.expression));
      case "FunctionDeclaration":
      case "ClassDeclaration":
        return this.#bind(node.id!, this.#depthOf(node));
      case "VariableDeclaration":
        for (const { id, init } of node.declarations) {
          if (GLUE.test(nameOf(id) ?? "")) continue;
          if (init && this.#isApi(init)) namesOf(id).forEach((name) => this.api.add(name));
          else this.#bind(id, init ? this.#depthOf(init) : 0);
        }
        return;
      case "IfStatement":
        this.#depthOf(node.test);
        return [node.consequent, node.alternate].forEach((branch) => branch && this.statement(branch));
      case "ForOfStatement":
        if (node.left.type !== "VariableDeclaration") break;
        this.#bind(node.left.declarations[0]!.id, this.#depthOf(node.right) - 1);
        return this.statement(node.body);
    }
    throw unknown(node);
  }

  #bind(pattern: Node, depth: number): void {
    if (pattern.type === "Identifier") {
      this.depths.set(pattern.name, Math.max(depth, 0, this.depths.get(pattern.name) ?? 0));
    } else if (pattern.type === "ArrayPattern") pattern.elements.forEach((each) => each && this.#bind(each, depth - 1));
    else if (pattern.type !== "ObjectPattern") throw unknown(pattern);
    else {
      for (const each of pattern.properties) {
        if (each.type === "RestElement" || each.computed) throw unknown(each);
        this.#bind(each.value, depth - 1);
      }
    }
  }

  /** Whether it is a part of our API or a call of one. It follows the arguments of such a call. */
  #isApi(node: Node): boolean {
    switch (node.type) {
      case "Identifier":
        return this.api.has(node.name) && !this.depths.has(node.name);
      case "SequenceExpression":
        return node.expressions.length === 2 && node.expressions[0]!.type === "NumericLiteral" &&
          this.#isApi(node.expressions[1]!);
      case "MemberExpression":
        return (!node.computed || node.property.type === "StringLiteral") && this.#isApi(node.object);
      case "CallExpression": {
        const [name = "", [first]] = [calledName(node), node.arguments];
        if (node.callee.type === "Identifier" && GLUE.test(name)) return !first || this.#isApi(first);
        if (!this.#isApi(node.callee)) return false;
        this.#declare(node, name);
        return true;
      }
    }
    return false;
  }

  #declare(call: CallExpression, name: string): void {
    if (name === "builtin" && !STATELESS_MODULE.test(nameOf(call.arguments[0]!) ?? "")) throw unknown(call);
    for (const argument of call.arguments) {
      if ("body" in argument && isFunction(argument) && (name === "register" || namesDescribe(call.callee))) {
        this.#follow(argument.body as Node);
      } else if ((name === "use" || name === "extend") && argument.type === "ObjectExpression") {
        this.#fixtures(argument);
      } else if (!this.#isApi(argument) && this.#depthOf(argument) && (name === "use" || name === "extend")) {
        throw unknown(argument);
      }
    }
  }

  #follow(body: Node): void {
    if (body.type === "BlockStatement") this.statement(body);
    else if (!this.#isApi(body)) this.#depthOf(body);
  }

  /** Every test gets the same value of an option, under the option's name. */
  #fixtures({ properties }: ObjectExpression): void {
    for (const each of properties) {
      if (each.type === "SpreadElement" || each.computed) throw unknown(each);
      const value = each.type === "ObjectMethod" ? each : each.value;
      const withOptions = value.type === "ArrayExpression" && hasFixtureOptions(value.elements[1]);
      const depth = this.#deepest(withOptions ? [value.elements[0]!] : [value]);
      if (withOptions) this.#deepest(value.elements.slice(1));
      if (depth) this.depths.set(nameOf(each.key)!, Math.max(depth, this.depths.get(nameOf(each.key)!) ?? 0));
    }
  }

  #deepest(nodes: (Node | null)[]): number {
    return Math.max(0, ...nodes.map((node) => node ? this.#depthOf(node) : 0));
  }

  #depthOf(node: Node): number {
    if (isFunction(node)) {
      if (node.type === "ObjectMethod" && (node.kind !== "method" || node.computed)) throw unknown(node);
      this.later.push(node);
      return 0;
    }
    switch (node.type) {
      case "StringLiteral":
      case "NumericLiteral":
      case "BigIntLiteral":
      case "BooleanLiteral":
      case "NullLiteral":
        return 0;
      case "RegExpLiteral":
        // These remember where they last matched.
        return /[gy]/.test(node.flags) ? 1 : 0;
      case "TemplateLiteral":
        return this.#primitives(node, node.expressions);
      case "UnaryExpression":
        return this.#primitives(node, [node.argument]);
      case "BinaryExpression":
        return this.#primitives(node, [node.left, node.right]);
      case "LogicalExpression":
        return this.#deepest([node.left, node.right]);
      case "ConditionalExpression":
        return this.#deepest([node.test, node.consequent, node.alternate]);
      case "Identifier":
        if (this.depths.has(node.name) || node.name === "undefined") return this.depths.get(node.name) ?? 0;
        break;
      case "MemberExpression":
        if (node.computed) this.#depthOf(node.property);
        return Math.max(this.#depthOf(node.object) - 1, 0);
      case "ArrayExpression":
        return 1 + this.#deepest(node.elements);
      case "ObjectExpression":
        return 1 + this.#deepest(node.properties);
      case "ObjectProperty":
        return this.#deepest([node.computed ? node.key : null, node.value]);
      case "SpreadElement":
        return Math.max(this.#depthOf(node.argument) - 1, 0);
      case "ClassDeclaration":
      case "ClassExpression":
        if (node.body.body.some((each) => each.type === "StaticBlock" || ("static" in each && each.static))) break;
        this.#deepest([node.superClass ?? null]);
        this.later.push(node);
        return 0;
      case "CallExpression": {
        const { callee, arguments: [each] } = node;
        if (callee.type !== "MemberExpression" || calledName(node) !== "forEach") break;
        if (each?.type !== "ArrowFunctionExpression" || each.params.length > 2) break;
        const depth = this.#depthOf(callee.object);
        each.params.forEach((parameter, i) => this.#bind(parameter, i ? 0 : depth - 1));
        this.#follow(each.body);
        return 0;
      }
    }
    throw unknown(node);
  }

  /** An object would be converted by a method, which may be the user's. */
  #primitives(whole: Node, parts: Node[]): number {
    if (this.#deepest(parts)) throw unknown(whole);
    return 0;
  }
}

function unknown(node: Node): Shared {
  return new Shared(node, "their file runs code as it loads");
}

/** Any other array is the value itself. */
function hasFixtureOptions(node: Node | null | undefined): boolean {
  return node?.type === "ObjectExpression" &&
    node.properties.some((each) => "key" in each && /^(auto|option|scope|timeout)$/.test(nameOf(each.key) ?? ""));
}

function namesDescribe(callee: Node): boolean {
  if (callee.type === "SequenceExpression") return namesDescribe(callee.expressions.at(-1)!);
  if (callee.type !== "MemberExpression") return nameOf(callee) === "describe";
  return nameOf(callee.property) === "describe" || namesDescribe(callee.object);
}
