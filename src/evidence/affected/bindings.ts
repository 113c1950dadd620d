/** Names the variables of a minified script by their places, since a minifier may deal out its letters anew in each build. */
import { analyze, type Scope } from "eslint-scope";
import type * as ESTree from "estree";

/** A longer name is a person's, which the minifier was told to keep. */
export const MINIFIED_NAME_CHARS = 3;
const TIGHT_SHARE = 0.9;

export interface Bindings {
  /** What stands for an identifier's name. */
  places: Map<object, string>;
  declaredBy(declaration: ESTree.Node): string[];
}

/** Whether next to no statement or function body has a space before it. */
function isMinified(text: string, program: ESTree.Program, scopes: Scope[]): boolean {
  const bodies = scopes.flatMap(({ type, block }) =>
    type === "function" && (block as ESTree.Function).body.type === "BlockStatement"
      ? [(block as ESTree.Function).body.range![0] + 1]
      : []
  );
  const starts = [...bodies, ...program.body.slice(0, -1).map(({ range }) => range![1])];
  return starts.length > 0 && starts.filter((at) => /\S/.test(text[at]!)).length >= starts.length * TIGHT_SHARE;
}

/** Undefined if the script is not minified, or can look its variables up by name. */
export function minifiedBindings(text: string, program: ESTree.Program): Bindings | undefined {
  const manager = analyze(program, { ecmaVersion: 2026, sourceType: program.sourceType, fallback: "iteration" });
  const { scopes } = manager;
  if (!isMinified(text, program, scopes) || scopes.some((scope) => scope.directCallToEvalScope)) return undefined;
  const places = new Map<object, string>();
  const depths = new Map<Scope | null, number>();
  for (const scope of scopes) {
    const depth = (depths.get(scope.upper) ?? 0) + 1;
    depths.set(scope, depth);
    // Other scripts see a global. Outside strict code, `with` and functions in blocks bend the rules of scope.
    if (scope.type === "global" || !scope.isStrict) continue;
    for (const [index, { name, identifiers, references }] of scope.variables.entries()) {
      if (name.length > MINIFIED_NAME_CHARS) continue;
      // One identifier can stand for two variables, as the name of a class does.
      for (const identifier of new Set([...identifiers, ...references.map(({ identifier }) => identifier)])) {
        places.set(identifier, `${places.get(identifier) ?? ""}@${depth}.${index}`);
      }
    }
  }
  return { places, declaredBy: (declaration) => manager.getDeclaredVariables(declaration).map(({ name }) => name) };
}
