/**
 * Playwright's ARIA templates: YAML that says what an accessibility tree must at least have.
 *
 * `ivya/aria` 1.8 cannot stand in. Its parser refuses `[invalid]`, `[ref=e5]`, `text: 42` and YAML's text over several
 * lines, and reads `1.50` as `1.5`. Its matcher looks only at the top of a tree and writes a diff for every miss, so
 * trying it at each node takes more code than `fits`, and about ten times as long.
 */
import { parse } from "yaml";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Outline } from "../../page/protocol.ts";
import { foldSpace, hasInOrder } from "./text_match.ts";

type Node = Outline | string;
type TextTest = (text: string | undefined) => boolean;

const MODES = ["contain", "equal", "deep-equal"];
const FLAGS = ["checked", "disabled", "expanded", "invalid", "pressed", "selected"];
const OTHER_VALUES: Record<string, string[]> = {
  checked: ["mixed"],
  pressed: ["mixed"],
  invalid: ["grammar", "spelling"],
};
/** The roles that can be without a state, as opposed to not having it at all. */
const BEARERS: Record<string, RegExp> = {
  checked: /^(checkbox|menuitemcheckbox|menuitemradio|option|radio|switch|treeitem)$/,
  pressed: /^button$/,
  selected: /^(columnheader|gridcell|option|row|rowheader|tab|treeitem)$/,
};
const KEY = /^([a-z][\w-]*)\s*("(?:[^"\\]|\\.)*"|\/(?:[^/\\[]|\\.|\[(?:[^\]\\]|\\.)*\])*\/)?\s*((?:\[[^\]]*\]\s*)*)$/s;

export interface Template {
  /** Absent for the template as a whole. */
  role?: string;
  tests: ((node: Outline) => boolean)[];
  mode?: string;
  children: (Template | TextTest)[];
}

function malformed(reason: string): TabspecError {
  return new TabspecError(`the template is not valid: ${reason}`, {
    next: 'Write one node a line, as in - heading "Title" [level=1]. ariaSnapshot() gives the page in that form',
  });
}

function toRegExp(slashed: string): RegExp | undefined {
  try {
    return /^\/.*\/$/s.test(slashed) ? new RegExp(slashed.slice(1, -1)) : undefined;
  } catch {
    return undefined;
  }
}

/** Text between slashes may be a pattern, or a path. */
function textTest(wanted: unknown): TextTest {
  if (typeof wanted !== "string") throw malformed("a text or a property must be a string");
  const [folded, pattern] = [foldSpace(wanted), toRegExp(wanted)];
  return (text) => !folded || (!!text && (text === folded || text === wanted || !!pattern?.test(text)));
}

function nameTest(written: string): (node: Outline) => boolean {
  if (written.startsWith('"')) {
    const wanted = foldSpace(written.slice(1, -1).replace(/\\(.)/gs, "$1"));
    return ({ name }) => !wanted || name === wanted;
  }
  const pattern = toRegExp(written);
  if (!pattern) throw malformed(`${written} is not a regular expression`);
  return ({ name }) => !!name && pattern.test(name);
}

function stateTest(written: string): (node: Outline) => boolean {
  const [name = "", value = "true"] = written.split("=").map((part) => part.trim());
  // So that what ariaSnapshot() gave can be pasted in.
  if (["ref", "cursor", "active", "box", "aria-hidden"].includes(name)) return () => true;
  const isValid = name === "level"
    ? /^-?\d+$/.test(value)
    : FLAGS.includes(name) && ["true", "false", ...OTHER_VALUES[name] ?? []].includes(value);
  if (!isValid) throw malformed(`[${written}] is not one of [level=n], [${FLAGS.join("], [")}]`);
  if (value !== "false") return ({ states }) => states.includes(value === "true" ? name : `${name}=${value}`);
  if (name === "expanded") return ({ states }) => states.includes("collapsed");
  return ({ role, states }) => (BEARERS[name]?.test(role) ?? true) && !states.some((state) => state.startsWith(name));
}

function parseKey(key: string): Template {
  const [, role, name, states] = KEY.exec(key.trim()) ?? [];
  if (!role) throw malformed(`${quote(key)} is not a role, with perhaps a "name" and [states]`);
  const tests = [...states!.matchAll(/\[([^\]]*)\]/g)].map(([, state]) => stateTest(state!));
  return { role, tests: name ? [nameTest(name), ...tests] : tests, children: [] };
}

function fill(parent: Template, items: unknown): Template {
  if (!Array.isArray(items)) throw malformed('it must be a list, whose lines start with "- "');
  for (const item of items) {
    if (typeof item !== "string" && item?.constructor !== Object) throw malformed("an entry must start with a role");
    for (const [key, value] of typeof item === "string" ? [[item, ""] as const] : Object.entries(item)) {
      if (key === "text") parent.children.push(textTest(value));
      else if (key === "/children") {
        if (!MODES.includes(value as string)) throw malformed(`/children must be one of ${MODES.join(", ")}`);
        parent.mode = value as string;
      } else if (key === "/url" || key === "/placeholder") {
        const test = textTest(value);
        parent.tests.push(({ properties }) => test(properties[key.slice(1)]));
      } else if (typeof value !== "string") parent.children.push(fill(parseKey(key), value));
      else parent.children.push({ ...parseKey(key), children: value ? [textTest(value)] : [] });
    }
  }
  return parent;
}

export function unindent(text: string): string {
  const lines = text.split("\n").filter((line) => line.trim());
  const margin = Math.min(...lines.map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(margin)).join("\n");
}

export function parseTemplate(text: string): Template {
  let items: unknown;
  try {
    // In this schema every scalar is a string, so that 1.50 stays as it was written.
    items = parse(unindent(text), { schema: "failsafe", logLevel: "error" });
  } catch (error) {
    throw malformed(messageOf(error).split("\n")[0]!.replace(/:$/, ""));
  }
  if (!items) throw malformed("it is empty, so any page would match");
  const whole = fill({ tests: [], children: [] }, items);
  const [only] = whole.children;
  const isLone = whole.children.length === 1 && !whole.tests.length && (whole.mode ?? "contain") === "contain";
  return isLone && typeof only === "object" ? only : whole;
}

function fits(node: Node, template: Template | TextTest, isDeep: boolean): boolean {
  if (typeof template === "function") return typeof node === "string" && template(node);
  if (typeof node === "string" || (template.role ?? node.role) !== node.role) return false;
  if (!template.tests.every((test) => test(node))) return false;
  const mode = template.mode ?? (isDeep ? "deep-equal" : "contain");
  if (mode !== "contain" && node.children.length !== template.children.length) return false;
  return hasInOrder(node.children, template.children, (child, wanted) => fits(child, wanted, mode === "deep-equal"));
}

/** Whether the template fits `nodes`, or any node below them. */
export function matchesTemplate(nodes: Node[], template: Template): boolean {
  const isAtOrBelow = (node: Node): boolean =>
    fits(node, template, false) || (typeof node !== "string" && node.children.some(isAtOrBelow));
  return isAtOrBelow({ role: "", name: "", states: [], properties: {}, children: nodes });
}
