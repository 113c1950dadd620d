import type { Node } from "@babel/types";

/** The names that a declaration or a pattern binds. */
export function namesOf(node: Node | null): string[] {
  switch (node?.type) {
    case "Identifier":
      return [node.name];
    case "VariableDeclaration":
      return node.declarations.flatMap(namesOf);
    case "ObjectPattern":
      return node.properties.flatMap((part) => namesOf(part.type === "ObjectProperty" ? part.value : part));
    case "ArrayPattern":
      return node.elements.flatMap(namesOf);
    case "AssignmentPattern":
      return namesOf(node.left);
    case "RestElement":
      return namesOf(node.argument);
    default:
      return node && "id" in node && node.id ? namesOf(node.id) : [];
  }
}
