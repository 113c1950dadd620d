/** Joins the scripts that ran on a tab into the text of one spec. */
import type { RefUse } from "../../../calls/core/ref_use.ts";
import { namesOf } from "../../../bundle/bound_names.ts";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import { withoutExports, withoutReturns, withSemicolons } from "./flow.ts";
import { Imports, rebase } from "./imports.ts";
import { Names, variablesIn } from "./names.ts";
import { rewriteRefs } from "./refs.ts";
import { stringOf, Tree } from "./tree.ts";

export interface Joinable {
  number: number;
  code: string;
  params: Record<string, unknown>;
  refs: RefUse[];
  /** Changes to `code`, such as the statements to leave out. */
  edits?: Edit[];
}

export interface JoinOptions {
  /** The spec's path in the workspace. */
  id: string;
  /** The params that every run has. */
  configured: Record<string, unknown>;
  /** Whether the last script's `return` stays one. */
  mayReturn: boolean;
}

/** A script's own params stay its own. A run may set them, unless the script had set the config's aside. */
function paramsLine(tree: Tree, own: Joinable["params"], { configured }: JoinOptions, names: Names): string[] {
  const entries = Object.entries(own);
  const isUsed = variablesIn(tree).some(({ name }) => name === "params");
  if (!entries.length || !isUsed || tree.statements.flatMap(namesOf).includes("params")) return [];
  const fields = (areConfigured: boolean) =>
    entries.filter(([key]) => Object.hasOwn(configured, key) === areConfigured)
      .map(([key, value]) => `${/^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key)}: ${JSON.stringify(value)}`);
  const name = names.declare("params", { isKept: false });
  return [`const ${name} = { ${[...fields(false), "...params", ...fields(true)].join(", ")} };`];
}

/** Moves the script's imports to `imports`, and gives its variables the names that they have in the file. */
function declare(tree: Tree, names: Names, imports: Imports): Edit[] {
  const edits: Edit[] = [];
  for (const node of tree.statements) {
    if (node.type !== "ImportDeclaration") continue;
    imports.add(node, tree);
    edits.push({ ...spanOf(node), text: "" });
  }
  for (const name of new Set(tree.statements.flatMap(namesOf))) names.declare(name, { isKept: true });
  for (const node of tree.nodes) {
    const specifier = node.type === "ImportExpression" && stringOf(node.source);
    if (specifier) edits.push({ ...spanOf(node.source), text: JSON.stringify(rebase(specifier, imports.specId)) });
  }
  return [...edits, ...names.renames(tree)];
}

/** @returns The spec, and the uses of refs that it still has. */
export function joinScripts(scripts: Joinable[], options: JoinOptions): { code: string; refsLeft: RefUse[] } {
  const parsed = scripts.map(({ code, refs }) => ({ tree: new Tree(code), refs }));
  const { edits, left } = rewriteRefs(parsed);
  const names = new Names(parsed.map(({ tree }) => tree));
  const imports = new Imports(names, options.id);
  const sections = scripts.map(({ number, params, edits: own = [] }, index) => {
    const withSelectors = new Tree(parsed[index]!.tree.edited([...own, ...edits[index]!]));
    const tree = new Tree(withSemicolons(withoutExports(withSelectors, names)));
    names.startScript();
    const opening = paramsLine(tree, params, options, names);
    const renamed = tree.edited(declare(tree, names, imports));
    const body = options.mayReturn && index === scripts.length - 1
      ? renamed
      : withoutReturns(renamed, `script${number}`);
    return [...opening, body.trim()].join("\n");
  });
  return { code: `${[imports.lines.join("\n"), ...sections].filter(Boolean).join("\n\n")}\n`, refsLeft: left };
}
