/** Whether one test of a module can leave anything in its process for the next. It errs on the side of yes. */
import type { Node } from "@babel/types";
import { namesOf } from "../bound_names.ts";
import { parseScript, walk } from "../parse.ts";
import type { Bundle } from "../types.ts";
import { calledName, isFunction, Loading, nameOf, Shared } from "./loading.ts";

/** The ways to objects that no variable of the module holds. */
const AMBIENT =
  /^(globalThis|global|self|window|process|Deno|eval|Function|prototype|__proto__|constructor|__tabspec)$/;
/** These run their function in the page. */
const IN_PAGE = /^(evaluate(All|Handle)?|\$\$?eval|addInitScript|waitForFunction)$/;
const CHANGES_ARGUMENT = /^(assign|define(Property|Properties)|set(PrototypeOf)?|deleteProperty|freeze|seal)$/;

function isMember(node: Node | undefined): node is Node & { object: Node; property: Node; computed: boolean } {
  return node?.type === "MemberExpression" || node?.type === "OptionalMemberExpression";
}

function rootsOf(target: Node | null): string[] {
  if (!target) return [];
  if (isMember(target)) return rootsOf(target.object);
  if (target.type === "Identifier") return [target.name];
  // A pattern may assign to any name in it.
  const names: string[] = [];
  if (target.type.endsWith("Pattern")) {
    walk(target, (node) => void (node.type === "Identifier" && names.push(node.name)));
  }
  return names;
}

function changedBy(node: Node): Node | null {
  if (node.type === "AssignmentExpression" || node.type === "ForOfStatement" || node.type === "ForInStatement") {
    return node.left;
  }
  if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "delete")) {
    return node.argument;
  }
  const isByReflection = node.type === "CallExpression" && isMember(node.callee) &&
    /^(Object|Reflect)$/.test(nameOf(node.callee.object) ?? "") && CHANGES_ARGUMENT.test(calledName(node) ?? "");
  return isByReflection ? node.arguments[0] ?? null : null;
}

/** One function or class of a loaded module. Names are not told apart by scope, which can only add doubt. */
class Use {
  readonly #parents = new Map<Node, Node>();
  readonly #own = new Set<string>();

  constructor(readonly root: Node, readonly loading: Loading) {
    walk(root, (node) => {
      for (const child of Object.values(node).flat()) if (child?.type) this.#parents.set(child, node);
      const declared = "params" in node ? node.params as Node[] : node.type === "VariableDeclarator" ? [node.id] : [];
      const caught = node.type === "CatchClause" && node.param ? [node.param] : [];
      [...declared, ...caught].flatMap(namesOf).forEach((name) => this.#own.add(name));
    });
  }

  /** @throws {Shared} */
  check(): void {
    const { depths, api } = this.loading;
    walk(this.root, (node) => {
      const parent = this.#parents.get(node);
      if (isFunction(node) && parent?.type === "CallExpression" && IN_PAGE.test(calledName(parent) ?? "")) return false;
      const changed = rootsOf(changedBy(node)).find((name) =>
        depths.has(name) || api.has(name) || !this.#own.has(name)
      );
      if (changed) throw new Shared(node, `a test may change ${changed}`);
      if (node.type === "ImportExpression") throw new Shared(node, "a test imports a module");
      if (node.type === "CallExpression" && calledName(node) === "extend") {
        throw new Shared(node, "a test calls extend");
      }
      if (node.type !== "Identifier" || (parent?.type === "ClassMethod" && parent.key === node)) return;
      if (AMBIENT.test(node.name) || /^(init|require)_/.test(node.name)) {
        throw new Shared(node, `a test uses ${node.name}`);
      }
      if (this.#mayHandOn(node, depths.get(node.name) ?? 0)) throw new Shared(node, `a test may change ${node.name}`);
    });
  }

  /** Whether this use of a value with `depth` levels of objects gives anyone one of those objects. */
  #mayHandOn(node: Node, depth: number): boolean {
    const parent = this.#parents.get(node);
    if (depth <= 0 || !parent) return false;
    if (isMember(parent)) {
      if (parent.object !== node) return false;
      const call = this.#parents.get(parent);
      return (!!call && "callee" in call && call.callee === parent) || this.#mayHandOn(parent, depth - 1);
    }
    if (parent.type === "ObjectProperty" && parent.key === node) {
      // A parameter may give an option another name.
      return this.#parents.get(parent)?.type === "ObjectPattern" && !parent.shorthand;
    }
    if (parent.type === "ObjectProperty" && this.#parents.get(parent)?.type === "ObjectPattern") return false;
    if (parent.type === "ForOfStatement" || parent.type === "SpreadElement") return depth > 1;
    const isMatcher = parent.type === "CallExpression" &&
      /^to(Be|Equal|StrictEqual|Have|Contain|Match)/.test(calledName(parent) ?? "");
    return !isMatcher;
  }
}

function findHooks(node: Node): void {
  const name = isMember(node) ? nameOf(node.property) : undefined;
  if (name === "beforeAll" || name === "afterAll") throw new Shared(node, `their file has ${name}`);
  if (node.type === "ObjectProperty" && nameOf(node.key) === "scope" && nameOf(node.value) !== "test") {
    throw new Shared(node, "their file has a worker fixture");
  }
}

/** A clause such as "a test may change count (specs/cart.spec.ts:12)", or undefined if its tests share nothing. */
export function whyTestsShareState(bundle: Pick<Bundle, "code" | "locate">): string | undefined {
  try {
    const { program } = parseScript({ name: "bundle.js", text: bundle.code });
    walk(program, findHooks);
    const loading = new Loading();
    loading.statement(program);
    for (const node of loading.later) new Use(node, loading).check();
  } catch (error) {
    if (!(error instanceof Shared)) return "their code could not be followed";
    const { line, column } = error.node.loc!.start;
    const place = bundle.locate(line, column + 1);
    return place ? `${error.message} (${place.file}:${place.line})` : error.message;
  }
}
