/** The code by which a script offers its top-level variables to the scripts after it. */
import type { ImportDeclaration, Node, Program } from "@babel/types";
import { namesOf } from "./bound_names.ts";
import { isTypeOnly } from "./namespaces.ts";
import { spanOf, walk } from "./parse.ts";
import type { Piece } from "./rewrite.ts";

export interface Offer {
  /** What the statement needs at the top of a module. */
  imports: Piece[];
  /** Goes first in the script's function. Empty if it has no variables. */
  statement: string;
}

function reader(name: string, value = name): string {
  return `get ${name}(){return ${value}}`;
}

function readerAndWriter(name: string): string {
  return `${reader(name)},set ${name}(__v){${name}=__v}`;
}

function declaredBy(statement: Node): string[] {
  const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
  if (!node || isTypeOnly(node)) return [];
  if (node.type === "VariableDeclaration") {
    return namesOf(node).map((name) =>
      node.kind === "let" || node.kind === "var" ? readerAndWriter(name) : reader(name)
    );
  }
  const hasValue = node.type === "TSEnumDeclaration" ? !node.const : /^(Function|Class)Declaration$/.test(node.type);
  return hasValue ? namesOf(node).map(readerAndWriter) : [];
}

/** A `var` belongs to the top level from within any block. */
function hoistedNames(program: Program): string[] {
  const names: string[] = [];
  walk(program, (node) => {
    if (isTypeOnly(node) || /Function|Method|Class|TSModule/.test(node.type)) return false;
    if (node.type === "VariableDeclaration" && node.kind === "var") names.push(...namesOf(node));
  });
  return names;
}

/** @param namespace Named imports are read from it, since one may be a type, which the bundler would not find. */
function importedBy({ specifiers }: ImportDeclaration, namespace?: string): string[] {
  return specifiers.flatMap((specifier) => {
    const { name } = specifier.local;
    if (specifier.type !== "ImportSpecifier") return reader(name);
    if (specifier.importKind === "type") return [];
    const { imported } = specifier;
    const exported = JSON.stringify(imported.type === "Identifier" ? imported.name : imported.value);
    return reader(name, namespace && `${namespace}[${exported}]`);
  });
}

/** @param isModule Whether its imports stay `import` statements. */
export function offerOf(program: Program, isModule: boolean): Offer {
  const imports: Piece[] = [];
  const hoisted = hoistedNames(program);
  const accessors = [...program.body.flatMap(declaredBy), ...hoisted.map(readerAndWriter)];
  for (const [index, node] of program.body.entries()) {
    if (node.type !== "ImportDeclaration" || isTypeOnly(node)) continue;
    const hasNamed = node.specifiers.some((each) => each.type === "ImportSpecifier" && each.importKind !== "type");
    const namespace = isModule && hasNamed ? `__imported${index}` : undefined;
    const from = { start: spanOf(node.source).start, end: spanOf(node).end };
    if (namespace) imports.push(`import * as ${namespace} from `, from, ";\n");
    accessors.push(...importedBy(node, namespace));
  }
  if (!accessors.length) return { imports, statement: "" };
  // A `var` that is declared again has its value until it gets another.
  const carried = hoisted.map((name) => `${name}??=__earlier.${name};`).join("");
  return { imports, statement: `const __earlier=__tabspec.keep({${[...new Set(accessors)].join()}});${carried}` };
}
