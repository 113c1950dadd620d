import type { ExportDefaultDeclaration, Identifier, ImportDeclaration, Node, StringLiteral } from "@babel/types";
import { errorAt } from "./bundle_error.ts";
import { watchFloatingCalls } from "./floating_calls.ts";
import { offerOf } from "./kept_variables.ts";
import { isTypeOnly, lowerNamespace } from "./namespaces.ts";
import { placeVariables } from "./own_place.ts";
import { type Script, spanOf } from "./parse.ts";
import { protect } from "./protect.ts";
import { applyEdits, type Edit, type Piece, Rewrite } from "./rewrite.ts";
import { builtinFor } from "./specifiers.ts";

const NOT_A_FUNCTION = "its default export is not a function";
const EXPORT_A_FUNCTION = "Write `export default async () => { … }`, or put the steps at the top level";

/** A script taken apart: its imports, and the rest as a function. */
interface Parts {
  edits: Edit[];
  imports: Node[];
  /** Modules that are imported only because the script re-exports from them. */
  reexports: Piece[];
  /** The variable that holds the default export once the top level has run. */
  main?: string;
}

export interface WrappedScript {
  /** A module that registers the script with the sandbox. */
  asModule(): Rewrite;
  /** The same without `import` statements, if built-in modules are all that the script imports. */
  asBody(): Rewrite | undefined;
}

/**
 * Hoists a script's imports and wraps the rest in a function, where `await` and `return` are allowed.
 *
 * @throws {BundleError} If the script would do nothing.
 */
export function wrapScript(script: Script, url: URL, keepsVariables = false): WrappedScript {
  const { source, program, code } = script;
  const parts: Parts = { edits: watchFloatingCalls(program), imports: [], reexports: [] };
  for (const statement of program.body) takeApart(statement, script, parts);
  const offerFor = (isModule: boolean) => keepsVariables ? offerOf(program, isModule) : { imports: [], statement: "" };
  if (!parts.main && !offerFor(false).statement && !program.body.some(doesSomething)) {
    const declares = program.body.some((statement) => statement.type !== "EmptyStatement");
    throw errorAt(source, spanOf(program.body[0] ?? program).start, {
      message: `Cannot run ${source.name}: ${declares ? "it only declares things" : "it has no statements"}`,
      next: declares
        ? "Call the function that holds the steps with `await`, or make it the default export"
        : 'Write the steps, such as `await tab.goto("/")`',
    });
  }

  const uncalled = parts.main || keepsVariables ? undefined : findUncalledMain(script);
  if (uncalled) {
    throw errorAt(source, spanOf(uncalled).start, {
      message: `Cannot run ${source.name}: ${uncalled.name}() is never called`,
      next: `Add \`await ${uncalled.name}()\`, or make it the default export`,
    });
  }

  const { edits, loadsModules } = protect(source, program, "spec", url);
  const complaint = JSON.stringify(`Cannot run ${source.name}: ${NOT_A_FUNCTION}. ${EXPORT_A_FUNCTION}`);
  const callMain = parts.main
    ? `if (typeof ${parts.main} !== "function") throw new TypeError(${complaint}); return await ${parts.main}(__scope);`
    : "";
  const assemble = (imports: Piece[], isModule: boolean, offer = offerFor(isModule)) =>
    new Rewrite(source, [
      ...imports,
      ...offer.imports,
      placeVariables(source, program, url),
      `__tabspec.register(async function (__scope) {${offer.statement}\n`,
      ...applyEdits(code, [...parts.edits, ...edits]),
      `\n;${callMain}});\n`,
    ]);

  return {
    asModule: () =>
      assemble([...parts.imports.flatMap((node) => [spanOf(node), ";\n"]), ...parts.reexports, "export {};\n"], true),
    asBody() {
      if (loadsModules || parts.reexports.length) return undefined;
      const lines = parts.imports.map((node) => node.type === "ImportDeclaration" ? bindBuiltin(node) : undefined);
      return lines.every((line) => line !== undefined) ? assemble(lines, false) : undefined;
    },
  };
}

function takeApart(node: Node, script: Script, parts: Parts): void {
  const span = spanOf(node);
  // The semicolon keeps the statements on either side from running together.
  const remove = (end = span.end) => void parts.edits.push({ start: span.start, end, text: ";" });
  if (isTypeOnly(node)) return remove();
  switch (node.type) {
    case "ImportDeclaration":
      parts.imports.push(node);
      return remove();
    case "TSImportEqualsDeclaration": {
      if (node.moduleReference.type === "TSExternalModuleReference") {
        parts.imports.push(node);
        return remove();
      }
      const text = `;const ${node.id.name} = `;
      return void parts.edits.push({ start: span.start, end: spanOf(node.moduleReference).start, text });
    }
    case "TSModuleDeclaration":
      return void parts.edits.push(...lowerNamespace(node, script.program.body));
    case "ExportAllDeclaration":
      parts.reexports.push("import ", { start: spanOf(node.source).start, end: span.end }, ";\n");
      return remove();
    case "ExportNamedDeclaration": {
      if (node.declaration) {
        remove(spanOf(node.declaration).start);
        return takeApart(node.declaration, script, parts);
      }
      const main = node.specifiers.find((specifier) => nameOf(specifier.exported) === "default");
      const local = main && (main.type === "ExportSpecifier" ? nameOf(main.local) : "*");
      if (local) parts.main = node.source ? "__default" : local;
      if (node.source) {
        const clause = local ? `{ ${JSON.stringify(local)} as __default } from ` : "";
        parts.reexports.push(`import ${clause}`, { start: spanOf(node.source).start, end: span.end }, ";\n");
      }
      return remove();
    }
    case "ExportDefaultDeclaration":
      return takeDefault(node, node.declaration, script, parts);
    case "ExpressionStatement":
      // A function that stands alone is there to be called.
      if (!node.expression.type.endsWith("FunctionExpression")) return;
      return takeDefault(node, node.expression, script, parts);
    case "TSExportAssignment":
      return takeDefault(node, node.expression, script, parts);
  }
}

function takeDefault(statement: Node, value: ExportDefaultDeclaration["declaration"], script: Script, parts: Parts) {
  const { start, end } = spanOf(statement);
  if (/^(Class|Object|Array)|Literal$/.test(value.type)) {
    const message = `Cannot run ${script.source.name}: ${NOT_A_FUNCTION}`;
    throw errorAt(script.source, start, { message, next: EXPORT_A_FUNCTION });
  }
  const bracket = value.extra?.parenStart;
  const keywords = { start, end: typeof bracket === "number" ? bracket : spanOf(value).start };
  if (value.type === "FunctionDeclaration" && value.id) {
    parts.main = value.id.name;
    parts.edits.push({ ...keywords, text: ";" });
  } else {
    parts.main = "__default";
    parts.edits.push({ ...keywords, text: ";const __default = " }, { start: end, end, text: ";" });
  }
}

/** An async function whose name says that it holds the steps, and stands nowhere else in the script. */
function findUncalledMain({ program, source }: Script): Identifier | undefined {
  for (const statement of program.body) {
    const node = statement.type === "ExportNamedDeclaration" ? statement.declaration : statement;
    const id = node?.type === "FunctionDeclaration" && node.async ? node.id : undefined;
    if (id && /^(main|run|spec|test)/i.test(id.name) && source.text.split(id.name).length === 2) return id;
  }
}

function doesSomething(node: Node): boolean {
  if (isTypeOnly(node)) return false;
  if (node.type === "ExportNamedDeclaration") return node.declaration ? doesSomething(node.declaration) : false;
  if (node.type === "ImportDeclaration") return node.specifiers.length === 0;
  if (node.type === "VariableDeclaration") {
    return node.declarations.some(({ init }) => init && !init.type.endsWith("FunctionExpression"));
  }
  return node.type !== "EmptyStatement" && node.type !== "FunctionDeclaration";
}

/** An import of a built-in module as plain declarations. Undefined for any other import. */
function bindBuiltin(node: ImportDeclaration): string | undefined {
  const builtin = builtinFor(node.source.value);
  if (!builtin || node.attributes?.length) return undefined;
  const module = `__tabspec.builtin(${JSON.stringify(builtin)})`;
  let line = node.specifiers.length ? "" : `${module};`;
  for (const specifier of node.specifiers) {
    if (specifier.type === "ImportNamespaceSpecifier") return undefined;
    if (specifier.type === "ImportSpecifier" && specifier.importKind === "type") continue;
    const name = specifier.type === "ImportSpecifier" ? nameOf(specifier.imported) : "default";
    line += `const ${specifier.local.name} = ${module}${name === "default" ? "" : `[${JSON.stringify(name)}]`};`;
  }
  return `${line}\n`;
}

function nameOf(node: Identifier | StringLiteral): string {
  return node.type === "Identifier" ? node.name : node.value;
}
