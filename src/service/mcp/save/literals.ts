/** Values that a script may spell out and a spec must not. */
import { UsageError } from "../../../base/errors.ts";
import type { Redactor } from "../../../evidence/redaction/redactor.ts";
import { spanOf } from "../../../bundle/parse.ts";
import { methodOf, runsInPage, stringOf, Tree } from "./tree.ts";

/** Has the spec ask for each secret that it spells out. @throws {UsageError} If one is left in it. */
export function withoutSecrets(code: string, redactor: Redactor): string {
  const tree = new Tree(code);
  const asking = tree.edited(tree.nodes.flatMap((node) => {
    const text = stringOf(node);
    const name = [...redactor.secrets].find(([, value]) => value === text)?.[0];
    return name && !runsInPage(tree, node) ? { ...spanOf(node), text: `secret(${JSON.stringify(name)})` } : [];
  }));
  if (redactor.withoutSecrets(asking) === asking) return asking;
  throw new UsageError("Cannot save the spec: a script spells out the value of a secret", {
    next: 'Run that step again with secret("NAME"), and leave the first script out with `scripts`',
  });
}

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
    next: 'Run that step again with a relative URL such as "/", and leave the first script out with `scripts`',
  });
}
