import type { Node, TSModuleDeclaration } from "@babel/types";
import { namesOf } from "./bound_names.ts";
import { spanOf } from "./parse.ts";
import type { Edit } from "./rewrite.ts";

/** Whether a statement leaves nothing behind at run time. */
export function isTypeOnly(node: Node): boolean {
  if ("declare" in node && node.declare) return true;
  switch (node.type) {
    case "TSInterfaceDeclaration":
    case "TSTypeAliasDeclaration":
    case "TSDeclareFunction":
    case "TSNamespaceExportDeclaration":
      return true;
    case "TSModuleDeclaration":
      return !node.body || isTypeOnly(node.body);
    case "TSModuleBlock":
      return node.body.every(isTypeOnly);
    case "ImportDeclaration":
    case "TSImportEqualsDeclaration":
      return node.importKind === "type";
    case "ExportAllDeclaration":
      return node.exportKind === "type";
    case "ExportNamedDeclaration":
    case "ExportDefaultDeclaration":
      return node.declaration ? isTypeOnly(node.declaration) : node.exportKind === "type";
    default:
      return false;
  }
}

/**
 * Spells out a TypeScript namespace, which may not stand inside the function that a script becomes.
 *
 * @param siblings The statements around it, with which it may merge.
 */
export function lowerNamespace(node: TSModuleDeclaration, siblings: readonly Node[]): Edit[] {
  const [name = ""] = namesOf(node);
  const merges = siblings
    .map((other) => other.type === "ExportNamedDeclaration" ? other.declaration ?? other : other)
    .some((other) => spanOf(other).end <= spanOf(node).start && !isTypeOnly(other) && namesOf(other).includes(name));
  const open = merges ? "{" : `var ${name} = {}; {`;
  let target = name;
  let body = node.body;
  for (; body?.type === "TSModuleDeclaration"; body = body.body) target = `(${target}.${namesOf(body)[0]} ??= {})`;
  if (!body) return [];

  const { start, end } = spanOf(body);
  const edits: Edit[] = [{ start: spanOf(node).start, end: start + 1, text: `;${open} ((__namespace) => {` }];
  for (const statement of body.body) {
    const span = spanOf(statement);
    if (isTypeOnly(statement)) {
      edits.push({ ...span, text: ";" });
      continue;
    }
    const exported = statement.type === "ExportNamedDeclaration" ? statement.declaration : undefined;
    const declaration = exported ?? statement;
    if (declaration.type === "TSModuleDeclaration") edits.push(...lowerNamespace(declaration, body.body));
    if (!exported) continue;
    const members = namesOf(exported).map((member) =>
      `Object.defineProperty(__namespace, "${member}", { enumerable: true, configurable: true, get: () => ${member}` +
      (exported.type === "VariableDeclaration" && exported.kind !== "const" ? `, set: (__v) => ${member} = __v` : "") +
      " });"
    );
    edits.push({ start: span.start, end: spanOf(exported).start, text: `;${members.join("")}` });
  }
  return [...edits, { start: end - 1, end, text: `})(${target}); }` }];
}
