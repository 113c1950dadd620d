/** Turns every selector form that scripts may write into the one language of the selector engine. */
import { GET_BY_FORMS, unquote } from "./get_by_syntax.ts";
import { Refusal } from "./outcome.ts";

const REF = /^(?:@|aria-ref[=/]|ariaref\/|ref=)?e(\d+)$|^\[ref=e(\d+)\]$/;
const PREFIXED = /^(?:p-)?(text|aria|xpath|pierce|label|role|testid|placeholder|alt|title)\/(.*)$/s;
/** Quoted strings before it are passed over whole, so that one which spells a pseudo-element stays text. */
const PSEUDO = /^((?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\\.|[^"'\\])*?)::?-p-(text|aria|xpath)\((.*)\)$/s;
/** Forms whose body is prose, where a lone quote or bracket means nothing. */
const PROSE = /^\s*(?:(?:p-)?(?:text|aria)\/|(?:label|testid|placeholder|alt|title)\/\s*[^"'\s]|text\s*=\s*[^"'/\s])/;

/** The index of the first `>>` or `>>>` that joins two parts, and its length. */
function findJoint(text: string): [number, number] | undefined {
  if (PROSE.test(text)) {
    const joint = /\s>>>?\s+(?=\S)/.exec(text);
    return joint ? [joint.index, joint[0].length] : undefined;
  }
  let quote = "";
  let depth = 0;
  for (let i = 0; i < text.length; i++) {
    const char = text[i]!;
    if (char === "\\") i++;
    else if (quote) quote = char === quote ? "" : quote;
    else if (char === '"' || char === "'") quote = char;
    else if (char === "(" || char === "[") depth++;
    else if (char === ")" || char === "]") depth--;
    else if (depth <= 0 && text.startsWith(">>", i)) return [i, /^>+/.exec(text.slice(i))![0].length];
  }
}

export function splitSelector(selector: string): string[] {
  const parts: string[] = [];
  let rest = selector;
  for (let joint; (joint = findJoint(rest)); rest = rest.slice(joint[0] + joint[1])) {
    parts.push(rest.slice(0, joint[0]).trim());
  }
  return [...parts, rest.trim()];
}

/** The number of the ref that `selector` starts from, if it does. */
export function leadingRef(selector: string): number | undefined {
  const match = REF.exec(splitSelector(selector)[0]!);
  return match ? Number(match[1] ?? match[2]) : undefined;
}

function compileForm(form: string, body: string): string {
  if (!body.trim()) throw new Refusal(`the selector has nothing after "${form}/"`);
  if (form === "pierce") return `css=${body}`;
  // Quoted, so that the engine does not take anything in the body for its own syntax.
  return `own-${GET_BY_FORMS.includes(form) ? "by-" : ""}${form}=${JSON.stringify(body)}`;
}

function compilePart(part: string): string {
  if (!part) throw new Refusal("the selector, or a part of it, is empty");
  const ref = leadingRef(part);
  if (ref !== undefined) return `own-ref=${ref}`;

  const prefixed = PREFIXED.exec(part);
  if (prefixed) return compileForm(prefixed[1]!, prefixed[2]!);

  const pseudo = PSEUDO.exec(part);
  if (pseudo) {
    const form = compileForm(pseudo[2]!, unquote(pseudo[3]!.trim()));
    return pseudo[1]!.trim() ? `${pseudo[1]!.trim()} >> ${form}` : form;
  }
  if (/^(?:[\w:-]+\s*=|["']|\(*\/\/|\.\.)/.test(part)) return part;

  // jQuery's :contains() means what :has-text() does. Quoted strings are matched first so that they stay as they are.
  return part.replace(
    /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|:contains\(\s*("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^)]*?)\s*\)/g,
    (whole, text?: string) => text === undefined ? whole : `:has-text(${JSON.stringify(unquote(text))})`,
  );
}

/** @throws {Refusal} If a part is empty. */
export function compileSelector(selector: string): string {
  return splitSelector(selector).map(compilePart).join(" >> ");
}
