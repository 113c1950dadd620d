/** Has a spec ask for the passwords and secrets that its scripts spelled out. */
import type { Node } from "@babel/types";
import { UsageError } from "../../../base/errors.ts";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import { isDistinctive } from "../../../evidence/redaction/passwords.ts";
import { Redactor } from "../../../evidence/redaction/redactor.ts";
import { MIN_SECRET_CHARS, type Secrets } from "../../../evidence/redaction/secrets.ts";
import type { Part } from "./select.ts";
import { isFunction, methodOf, runsInPage, stringOf, Tree } from "./tree.ts";

export interface Hidden {
  name: string;
  value: string;
  /** `param`: a password that is too short to be a secret. */
  kind: "declared" | "secret" | "param";
  /** What it was typed into. */
  field?: string;
  /** Stands for it while the scripts are joined. */
  mark: string;
  /** Whether any string that equals it is taken to be it. A password such as "admin" may be a user's name too. */
  isSought: boolean;
}

function hiding(name: string, value: string, kind: Hidden["kind"], field?: string): Hidden {
  return { name, value, kind, field, mark: crypto.randomUUID(), isSought: kind === "declared" || isDistinctive(value) };
}

function askingFor({ name, kind }: Hidden): string {
  return kind === "param" ? `params.${name}` : `secret(${JSON.stringify(name)})`;
}

/** @returns What is to be hidden, and the parts with a mark wherever a call was given a password as a literal. */
export function markPasswords(parts: Part[], declared: Secrets): { parts: Part[]; hidden: Hidden[] } {
  const hidden = [...declared].map(([name, value]) => hiding(name, value, "declared"));
  const hide = (value: string, field: string | undefined) => {
    const known = hidden.find((each) => each.value === value);
    if (known) return known;
    let name = "PASSWORD";
    for (let n = 2; hidden.some((each) => each.name === name); n++) name = `PASSWORD_${n}`;
    hidden.push(hiding(name, value, [...value.trim()].length < MIN_SECRET_CHARS ? "param" : "secret", field));
    return hidden.at(-1)!;
  };
  const marked = parts.map((part) => {
    const tree = new Tree(part.code);
    const marks = part.calls.flatMap(({ password, position, member }): Edit[] => {
      if (!password || isKey(member)) return [];
      const own = hide(password.value, password.field);
      const literal = tree.callAt(position)?.arguments.findLast((node) => stringOf(node)?.includes(own.value));
      own.isSought ||= !literal;
      return literal
        ? [{ ...spanOf(literal), text: JSON.stringify(stringOf(literal)!.replace(own.value, own.mark)) }]
        : [];
    });
    return { ...part, edits: [...part.edits ?? [], ...marks] };
  });
  return { parts: marked, hidden };
}

export function isKey(member: string): boolean {
  return /(^|\.)(press|down|up)$/.test(member);
}

/** `text` in pieces, with what is hidden in it set apart. */
function split(text: string, hidden: Hidden[]): (string | Hidden)[] {
  const whole = hidden.find(({ value, isSought }) => isSought && value === text);
  if (whole) return [whole];
  for (const each of hidden) {
    const isAnywhere = each.kind === "declared" || isDistinctive(each.value);
    const needle = [each.mark, ...isAnywhere ? [each.value] : []].find((needle) => text.includes(needle));
    if (needle) return text.split(needle).flatMap((rest) => [each, ...split(rest, hidden)]).slice(1);
  }
  return text ? [text] : [];
}

function inTemplate(pieces: (string | Hidden)[], spell: (each: Hidden) => string): string {
  return pieces.map((piece) =>
    typeof piece === "string"
      ? JSON.stringify(piece).slice(1, -1).replace(/\\"|\\.|`|\$\{/g, escaped)
      : `\${${spell(piece)}}`
  ).join("");
}

function escaped(found: string): string {
  return found === '\\"' ? '"' : found.startsWith("\\") ? found : `\\${found}`;
}

/** The `evaluate(() => …)` around `node`, if it can be handed arguments without more ado. */
function plainEvaluation(tree: Tree, node: Node): Node | undefined {
  return tree.ancestorsOf(node).find((fn) => {
    const call = tree.parentOf(fn);
    return isFunction(fn) && methodOf(call) === "evaluate" && call?.type === "CallExpression" &&
      call.arguments.length === 1 && /^(tab|page)\./.test(tree.textOf(call)) && /^[\w\s]*\(\s*\)/.test(tree.textOf(fn));
  });
}

/** @returns The spec, and what it asks for. @throws {UsageError} If a value is left in it. */
export function withoutSecrets(code: string, hidden: Hidden[]): { code: string; asked: Hidden[] } {
  const tree = new Tree(code);
  const handed = new Map<Node, Set<Hidden>>();
  const longestFirst = hidden.toSorted((a, b) => b.value.length - a.value.length);
  const edits = tree.nodes.flatMap((node): Edit[] => {
    const parent = tree.parentOf(node);
    const isName = parent?.type === "ImportDeclaration" || (parent && "key" in parent && parent.key === node);
    const text = node.type === "TemplateElement" ? node.value.cooked : stringOf(node);
    const pieces = text && !isName ? split(text, longestFirst) : [];
    const found = pieces.filter((piece) => typeof piece !== "string");
    const evaluation = found.length ? plainEvaluation(tree, node) : undefined;
    if (!found.length || (!evaluation && runsInPage(tree, node))) return [];
    if (evaluation) handed.set(evaluation, new Set([...handed.get(evaluation) ?? [], ...found]));
    const spell = evaluation ? ({ name }: Hidden) => name : askingFor;
    const inner = inTemplate(pieces, spell);
    return [{
      ...spanOf(node),
      text: node.type === "TemplateElement" ? inner : pieces.length > 1 ? `\`${inner}\`` : spell(found[0]!),
    }];
  });
  for (const [fn, values] of handed) {
    const { start, end } = spanOf(fn);
    const bracket = start + tree.textOf(fn).indexOf("(") + 1;
    edits.push(
      { start: bracket, end: bracket, text: [...values].map(({ name }) => name).join(", ") },
      { start: end, end, text: `, ${[...values].map(askingFor).join(", ")}` },
    );
  }
  const asking = tree.edited(edits);
  const telling = hidden.filter(({ kind, value }) => kind === "declared" || isDistinctive(value));
  const left = telling.find(({ name, value }) =>
    new Redactor(new Map([[name, value]])).withoutSecrets(asking) !== asking
  );
  if (!left) return { code: asking, asked: hidden.filter((each) => asksFor(asking, each)) };
  const what = left.kind === "declared" ? `the secret ${left.name}` : "a typed password";
  throw new UsageError(`Cannot save the spec: a script spells out ${what} where secret() cannot take its place`, {
    next:
      "Run that step again with the value as a plain string outside the page's code, and leave the first script out",
  });
}

function asksFor(code: string, { name, kind }: Hidden): boolean {
  return new RegExp(kind === "param" ? `params\\.${name}\\b` : `secret\\(["'\`]${RegExp.escape(name)}["'\`]`).test(
    code,
  );
}
