import { UsageError } from "../../../base/errors.ts";
import type { Redactor } from "../../../evidence/redaction/redactor.ts";
import { spanOf } from "../../../sandbox/bundle/parse.ts";
import { runsInPage, stringOf, Tree } from "./tree.ts";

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
