/** A script as a tree of function bodies, each with a digest of its own code. Spaces and comments do not count. */
import { createHash } from "node:crypto";
import { parse } from "@babel/parser";
import type * as ESTree from "estree";
import { type Bindings, MINIFIED_NAME_CHARS, minifiedBindings } from "./bindings.ts";
import { isHashedName, lastingName } from "./file_names.ts";

/** The address of another script. */
export interface Link {
  address: string;
  /** If not, it is a string that looks like a bundle's file, as in a list of files to preload. */
  isImport: boolean;
}

/** The top level of a script, or the body of a function. */
export interface Part {
  /** Absent for the top level. */
  of?: { name: string | undefined; line: number; start: number; end: number };
  /** Of all but the bodies of the functions inside, and what changes in the addresses of `links`. */
  digest: string;
  links: Link[];
  /** Where each function and class that is directly inside ends. */
  ends: number[];
  inner: Part[];
}

export interface Outline {
  text: string;
  top: Part;
  /** The ways in which a browser could load it without a syntax error. */
  goals: Goal[];
}

type Goal = "module" | "script";
type Draft = Omit<Part, "digest"> & { tokens: string[] };

const NOT_CODE = new Set(["start", "end", "loc", "range", "extra", "comments", "raw", "shorthand", "interpreter"]);

function stringIn(node: ESTree.Node): string | undefined {
  if (node.type === "Literal") return typeof node.value === "string" ? node.value : undefined;
  return node.type === "TemplateLiteral" && !node.expressions.length ? node.quasis[0]!.value.raw : undefined;
}

function nameOf(node: ESTree.Function, parent: ESTree.Node | undefined): string | undefined {
  const { id, key, left } = { ...parent, ..."id" in node && node.id && { id: node.id } } as Record<string, ESTree.Node>;
  const named = id ?? key ?? (left?.type === "MemberExpression" ? left.property : left);
  return named && "name" in named ? named.name : undefined;
}

function directivesOf({ body }: ESTree.Function): string[] {
  return body.type === "BlockStatement"
    ? body.body.flatMap((each) => "directive" in each ? [`${each.directive}`] : [])
    : [];
}

class Outliner {
  #draft!: Draft;
  /** The labels and private names in scope, outermost first. */
  readonly #names: string[] = [];
  /** The browser does not count the calls of asm.js. */
  #isInAsm = false;

  constructor(readonly bindings: Bindings | undefined) {}

  part(node: ESTree.Node, of?: Part["of"]): Part {
    const outer = this.#draft;
    const { tokens, ...part } = this.#draft = { of, tokens: [], links: [], ends: [], inner: [] };
    this.#node(node);
    this.#draft = outer;
    return { ...part, digest: createHash("sha256").update(tokens.join(" ")).digest("base64") };
  }

  #value(value: unknown, parent: ESTree.Node): void {
    const { tokens } = this.#draft;
    if (typeof value !== "object" || !value) {
      tokens.push(typeof value === "string" ? JSON.stringify(value) : `${value}`);
    } else if (Array.isArray(value)) {
      tokens.push(`[${value.length}`);
      for (const item of value) this.#value(item, parent);
    } else if ("type" in value) this.#node(value as ESTree.Node, parent);
    else tokens.push(JSON.stringify(value));
  }

  #fields(node: ESTree.Node, but?: string): void {
    for (const key in node) {
      if (NOT_CODE.has(key) || key === but) continue;
      this.#draft.tokens.push(key);
      this.#value(node[key as keyof ESTree.Node], node);
    }
    this.#draft.tokens.push(")");
  }

  #node(node: ESTree.Node, parent?: ESTree.Node): void {
    const { tokens, links, ends } = this.#draft;
    const { bindings } = this;
    const address = stringIn(node);
    const isImport = !!parent && "source" in parent && parent.source === node;
    if (address !== undefined && (isImport || (bindings && isHashedName(address)))) {
      links.push({ address, isImport });
      return void tokens.push("link", node.type, JSON.stringify(lastingName(address)));
    }
    switch (node.type) {
      case "Identifier":
        if (parent && "label" in parent && parent.label === node) return void tokens.push(this.#placeOf(node.name));
        return void tokens.push(bindings?.places.get(node) ?? `$${node.name}`);
      case "PrivateIdentifier":
        return void tokens.push("#", this.#placeOf(`#${node.name}`));
      case "FunctionDeclaration":
      case "FunctionExpression":
      case "ArrowFunctionExpression":
        return this.#function(node, parent);
      case "LabeledStatement":
        return this.#declaring([node.label.name], node);
      case "ClassBody": {
        const keys = node.body.flatMap((member) => "key" in member ? [member.key] : []);
        return this.#declaring(keys.flatMap((key) => key.type === "PrivateIdentifier" ? [`#${key.name}`] : []), node);
      }
      case "ClassDeclaration":
      case "ClassExpression":
        ends.push(node.range![1]);
        break;
      case "ExportNamedDeclaration":
        if (bindings && node.declaration) tokens.push(JSON.stringify(bindings.declaredBy(node.declaration)));
        break;
      case "Property":
        // Written out, this key sets the prototype.
        if (node.shorthand && "name" in node.key && node.key.name === "__proto__") tokens.push("shorthand");
        break;
      case "Literal":
        // The parser lets through patterns that a browser refuses along with the whole script.
        if ("regex" in node) {
          return void tokens.push(JSON.stringify(`${RegExp(node.regex.pattern, node.regex.flags)}`), "/");
        }
    }
    this.#fields(node);
  }

  #placeOf(name: string): string {
    const isMinified = this.bindings && name.replace("#", "").length <= MINIFIED_NAME_CHARS;
    return isMinified ? `:${this.#names.lastIndexOf(name)}` : `$${name}`;
  }

  #declaring(names: string[], node: ESTree.Node): void {
    const before = this.#names.length;
    this.#names.push(...names);
    this.#fields(node);
    this.#names.length = before;
  }

  /** Its name, parameters, kind and strictness can be seen without a call, and so belong to the code around it. */
  #function(node: ESTree.Function, parent: ESTree.Node | undefined): void {
    const { tokens, ends, inner } = this.#draft;
    const [start, end] = node.range!;
    const directives = directivesOf(node);
    ends.push(end);
    const wasInAsm = this.#isInAsm;
    if ((this.#isInAsm ||= directives.includes("use asm"))) this.#fields(node);
    else {
      tokens.push(node.type, `${node.async} ${node.generator} ${directives.includes("use strict")}`);
      this.#value(["id" in node ? node.id : null, ...node.params], node);
      inner.push(this.part(node.body, { name: nameOf(node, parent), line: node.loc!.start.line, start, end }));
    }
    this.#isInAsm = wasInAsm;
  }
}

function parseAs(text: string, sourceType: Goal): ESTree.Program | undefined {
  try {
    const options = { sourceType, ranges: true, attachComment: false, createImportExpressions: true };
    const { program } = parse(text, { ...options, plugins: [["estree", { classFeatures: true }]] });
    return program as unknown as ESTree.Program;
  } catch {
    return undefined;
  }
}

/**
 * Undefined if it does not parse.
 *
 * @param isModule Whether it is known to be loaded as one. If not, its top-level names may be globals.
 */
export function outlineOf(text: string, isModule: boolean): Outline | undefined {
  const module = parseAs(text, "module");
  const isOnlyModule = isModule || module?.body.some(({ type }) => /^(Import|Export)/.test(type));
  const script = isOnlyModule ? undefined : parseAs(text, "script");
  const program = script ?? module;
  try {
    const goals = [script, module].flatMap((parsed) => parsed ? [parsed.sourceType as Goal] : []);
    return program && { text, goals, top: new Outliner(minifiedBindings(text, program)).part(program) };
  } catch {
    // A wrong regular expression, or nesting too deep for the stack.
    return undefined;
  }
}
