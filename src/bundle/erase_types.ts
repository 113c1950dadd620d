import module from "node:module";
import { type Script, walk } from "./parse.ts";

/**
 * `code`, which was made from `script`, as JavaScript with every position kept. Undefined if it takes a compiler: for
 * enums, decorators, JSX and the like.
 */
export function eraseTypes(code: string, script: Script): string | undefined {
  let hasTypes = false;
  let needsCompiler = false;
  walk(script.program, (node) => {
    // Modifiers and `?` have no nodes of their own, but occur only in classes and parameters.
    hasTypes ||= node.type.startsWith("TS") || node.type === "ClassBody" ||
      ("params" in node && node.params.some((parameter) => "optional" in parameter)) ||
      ("definite" in node && node.definite === true);
    needsCompiler ||= /^(Decorator|ClassAccessorProperty|JSX)/.test(node.type) ||
      // With the type blanked out, `a + b as number * c` would bind differently.
      (node.type === "BinaryExpression" && /^TS(As|Satisfies)/.test(node.left.type) && !node.left.extra?.parenthesized);
  });
  if (needsCompiler) return undefined;
  if (!hasTypes || script.language.startsWith("js")) return code;
  try {
    const erased = module.stripTypeScriptTypes(code);
    return erased.length === code.length ? erased : undefined;
  } catch {
    return undefined;
  }
}
