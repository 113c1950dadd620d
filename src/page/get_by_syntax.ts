/** The selector forms that stand for `getBy…`: `label/Email`, `role/button[name="Save"]` and the like. */
import { Refusal } from "./outcome.ts";
import type { QueryStep, RoleOptions } from "./protocol.ts";

const BY_TEXT = { label: "label", placeholder: "placeholder", alt: "altText", title: "title" } as const;
export const GET_BY_FORMS = ["role", "testid", ...Object.keys(BY_TEXT)];

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const PATTERN = String.raw`/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\[])+/[a-z]*`;
const IS_QUOTED = new RegExp(`^(?:${QUOTED})$`, "s");
const IS_PATTERN = new RegExp(`^${PATTERN}$`, "s");
const ATTRIBUTE = new RegExp(String.raw`^\s*\[\s*([\w-]+)\s*(?:=\s*(${QUOTED}|${PATTERN}|[^\]"']*?)\s*)?\]`, "s");
const FLAGS = ["exact", "checked", "disabled", "expanded", "includeHidden", "pressed", "selected"] as const;
const ROLE_ADVICE = 'Write role/button, role/button[name="Save"] or role/heading[name="Cart"][exact][level=2]';

export function unquote(text: string): string {
  return /^(["']).*\1$/s.test(text) ? text.slice(1, -1).replace(/\\(.)/g, "$1") : text;
}

function roleOption(written: string, value: string | undefined): RoleOptions {
  const key = written === "include-hidden" ? "includeHidden" : written;
  const refuse = (expected: string) => new Refusal(`[${written}] of a role selector takes ${expected}`, ROLE_ADVICE);
  if (key === "name" || key === "description") {
    if (value === undefined) throw refuse("a text");
    const end = value.lastIndexOf("/");
    return { [key]: IS_PATTERN.test(value) ? new RegExp(value.slice(1, end), value.slice(end + 1)) : unquote(value) };
  }
  const bare = unquote(value ?? "true");
  if (key === "level") {
    if (!/^\d+$/.test(bare)) throw refuse("a number");
    return { level: Number(bare) };
  }
  if (!FLAGS.some((flag) => flag === key)) {
    const known = ["name", "description", "level", ...FLAGS].join(", ");
    throw new Refusal(`a role selector has no attribute "${written}"`, `It takes ${known}`);
  }
  if (bare !== "true" && bare !== "false") throw refuse("true or false");
  return { [key]: bare === "true" };
}

function parseRole(body: string): QueryStep {
  const role = /^[a-z-]*/i.exec(body)![0];
  if (!role) throw new Refusal("the role selector names no role", ROLE_ADVICE);
  const options: RoleOptions = {};
  for (let rest = body.slice(role.length); rest;) {
    const match = ATTRIBUTE.exec(rest);
    if (!match) throw new Refusal(`the role selector cannot be read from ${JSON.stringify(rest)} on`, ROLE_ADVICE);
    Object.assign(options, roleOption(match[1]!, match[2]));
    rest = rest.slice(match[0].length);
  }
  return { by: "role", role: role.toLowerCase(), options };
}

/** @throws {Refusal} If the body of a role selector is malformed. */
export function parseGetBy(form: string, written: string): QueryStep {
  const body = written.trim();
  if (form === "role") return parseRole(body);
  const exact = IS_QUOTED.test(body);
  const text = exact ? unquote(body) : body;
  return form === "testid" ? { by: "testId", text } : { by: BY_TEXT[form as keyof typeof BY_TEXT], text, exact };
}

/** The step that takes only whole matches, if `step` also takes partial ones. */
export function exactFormOf(step: QueryStep): QueryStep | undefined {
  if (step.by !== "role") return "exact" in step && !step.exact ? { ...step, exact: true } : undefined;
  const { name, exact } = step.options;
  return typeof name === "string" && !exact ? { ...step, options: { ...step.options, exact: true } } : undefined;
}
