import { parse } from "@babel/parser";
import type { Node } from "@babel/types";

function namesIn(pattern: Node | null): string[] {
  switch (pattern?.type) {
    case "Identifier":
      return [pattern.name];
    case "ObjectPattern":
      return pattern.properties.flatMap(namesIn);
    case "ObjectProperty":
      return namesIn(pattern.value);
    case "ArrayPattern":
      return pattern.elements.flatMap(namesIn);
    case "RestElement":
      return namesIn(pattern.argument);
    case "AssignmentPattern":
      return namesIn(pattern.left);
    default:
      return [];
  }
}

/**
 * A script whose value is the cell as an async function of its `console`. What the cell declares at its top level
 * becomes a global, and its last expression is the function's result.
 *
 * @throws {SyntaxError}
 */
export function toScript(code: string): string {
  const { program } = parse(code, { sourceType: "script", allowAwaitOutsideFunction: true, attachComment: false });
  const text = ({ start, end }: Node) => code.slice(start!, end!);
  const names: string[] = [];
  const hoisted: string[] = [];
  // A string that stands alone at the start is parsed as a directive.
  const statements = [...program.directives, ...program.body].map((statement, index, all) => {
    switch (statement.type) {
      case "VariableDeclaration":
        if (statement.kind.endsWith("using")) return text(statement);
        return statement.declarations.map((declaration) => {
          names.push(...namesIn(declaration.id));
          return `(${text(declaration)}${declaration.init ? "" : " = undefined"})`;
        }).join(", ");
      case "FunctionDeclaration":
      case "ClassDeclaration": {
        names.push(statement.id!.name);
        const assignment = `${statement.id!.name} = ${text(statement)}`;
        if (statement.type === "ClassDeclaration") return assignment;
        hoisted.push(assignment);
        return "";
      }
      case "Directive":
      case "ExpressionStatement":
        return (index === all.length - 1 ? "return " : "") + text(statement);
      default:
        return text(statement);
    }
  });
  const declarations = names.map((name) => `var ${name};`).join("");
  return `${declarations}(async function (console) {\n${[...hoisted, ...statements].join(";\n")}\n})`;
}
