import { UsageError } from "../../../base/errors.ts";
import { spanOf } from "../../../bundle/parse.ts";
import { methodOf, stringOf, Tree } from "./tree.ts";

/**
 * Makes URLs at `origin` relative. The tab's own server would answer the trial run, and no run after it.
 *
 * @throws {UsageError} If that address is left in the spec.
 */
export function withoutOrigin(code: string, origin: string | undefined): string {
  if (!origin) return code;
  const tree = new Tree(code);
  const relative = tree.edited(tree.nodes.flatMap((node) => {
    const url = methodOf(tree.parentOf(node)) === "goto" ? URL.parse(stringOf(node) ?? "") : undefined;
    return url?.origin === origin ? { ...spanOf(node), text: JSON.stringify(url.href.slice(origin.length)) } : [];
  }));
  if (!relative.includes(origin)) return relative;
  throw new UsageError(`Cannot save the spec: a script spells out ${origin}, and every run has another port`, {
    next: 'Run that step again with a relative URL such as "/", and leave the first script out',
  });
}
