import type { Node, Program } from "@babel/types";
import { messageOf } from "../base/errors.ts";
import { errorAt } from "./bundle_error.ts";
import { importMeta } from "./own_place.ts";
import { spanOf, walk } from "./parse.ts";
import type { Edit } from "./rewrite.ts";
import type { Source } from "./types.ts";

/** Calls that send a function to the page as text. */
const PAGE_CALLS = new Set([
  "evaluate",
  "evaluateAll",
  "evaluateHandle",
  "evaluateOnNewDocument",
  "$eval",
  "$$eval",
  "waitForFunction",
  "addInitScript",
]);

// Names that mean nothing to the bundler. Each is as long as the word that it hides, so columns hold.
const MASKS = { import: "ïmpørt", require: "rëquïre" } as const;

/** Puts back the words that {@link protect} hid. */
export function unmask(code: string): string {
  return code.replaceAll(MASKS.import, "import").replaceAll(MASKS.require, "require");
}

/** Whether {@link protect} could have anything to do, which saves parsing most imported files. */
export function mayNeedProtection(text: string, role: Role): boolean {
  return role === "package"
    ? /\bimport\.meta\b|\b(?:import|require)\s*\(\s*(?:\/\*|`\.|["']\.[^"']*["']\s*\+)/.test(text)
    : /\bimport\s*[(./]|\brequire\b/.test(text);
}

export type Role = "spec" | "helper" | "package";

/**
 * Edits that keep the bundler from what is not its business: `import()` and `require` in functions that are meant for
 * the page, computed paths (for which it would take in whole folders), and `import.meta`.
 *
 * `loadsModules` says whether an `import()` or `require` is left for the bundler.
 */
export function protect(
  source: Source,
  program: Program,
  role: Role,
  url: URL,
): { edits: Edit[]; loadsModules: boolean } {
  const edits: Edit[] = [];
  let loadsModules = false;
  const forPage = role === "package" ? [] : findPageFunctions(program).map(spanOf);
  const isForPage = (at: number) => forPage.some(({ start, end }) => start <= at && at < end);
  const hideComputed = (path: Node) => {
    const { start, end } = spanOf(path);
    edits.push({ start, end: start, text: "(0, " }, { start: end, end, text: ")" });
  };

  walk(program, (node) => {
    const { start, end } = spanOf(node);
    if (node.type === "MetaProperty" && node.meta.name === "import") {
      edits.push({ start, end, text: importMeta(url, role === "spec") });
    } else if (node.type === "Identifier" && node.name === "require") {
      if (isForPage(start)) edits.push({ start, end: start + MASKS.require.length, text: MASKS.require });
      else loadsModules = true;
    } else if (node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "require") {
      const [path] = node.arguments;
      if (path && isFolderPattern(path) && !isForPage(start)) hideComputed(path);
    } else if (node.type === "ImportExpression") {
      if (isForPage(start)) edits.push({ start, end: start + MASKS.import.length, text: MASKS.import });
      else if (!isFolderPattern(node.source)) loadsModules = true;
      else if (role === "package") hideComputed(node.source);
      else {
        throw errorAt(source, start, {
          message: "Cannot import a computed path: imports are gathered before the script runs",
          next: 'Write each path out, as in import("./a.ts"), or load data with read.json(path)',
        });
      }
    } else if (node.type === "RegExpLiteral" && role === "spec") {
      try {
        new RegExp(node.pattern, node.flags); // The parser does not look inside, and V8 would not say where.
      } catch (error) {
        throw errorAt(source, start, {
          message: `Cannot parse ${source.name}: ${messageOf(error)}`,
          next: "Put a backslash before each special character that is meant literally",
        });
      }
    }
  });
  return { edits, loadsModules };
}

/** Functions written in a call such as `evaluate`, or declared in this file and named in one. */
function findPageFunctions(program: Program): Node[] {
  const found: Node[] = [];
  const named = new Set<string>();
  const declared: [string, Node][] = [];
  walk(program, (node) => {
    if (node.type === "FunctionDeclaration" && node.id) declared.push([node.id.name, node]);
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init) {
      declared.push([node.id.name, withoutTypes(node.init)]);
    }
    if (node.type !== "CallExpression" && node.type !== "OptionalCallExpression") return;
    const callee = withoutTypes(node.callee);
    const name = "property" in callee ? callee.property : callee;
    if (name.type !== "Identifier" || !PAGE_CALLS.has(name.name)) return;
    for (const argument of node.arguments.map(withoutTypes)) {
      if (argument.type === "Identifier") named.add(argument.name);
      else found.push(argument);
    }
  });
  return [...found, ...declared.filter(([name]) => named.has(name)).map(([, node]) => node)]
    .filter((node) => /Function(Expression|Declaration)$/.test(node.type));
}

function withoutTypes(node: Node): Node {
  return node.type.startsWith("TS") && "expression" in node && typeof node.expression === "object"
    ? withoutTypes(node.expression)
    : node;
}

/** A computed path that begins with `./` or `../`. */
function isFolderPattern(path: Node): boolean {
  let first = withoutTypes(path);
  let computed = false;
  for (; first.type === "BinaryExpression" && first.operator === "+"; first = withoutTypes(first.left)) computed = true;
  if (first.type === "StringLiteral") return computed && /^\.\.?\//.test(first.value);
  if (first.type !== "TemplateLiteral") return false;
  return (computed || first.expressions.length > 0) && /^\.\.?\//.test(first.quasis[0]?.value.cooked ?? "");
}
