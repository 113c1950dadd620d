/**
 * What was typed into password fields. Nobody chose these to be unlike other text, so one such as "a" or "password" is
 * hidden only where it is the whole value of a field.
 */
import { utf8 } from "./encodings.ts";
import { HiddenValue } from "./hidden_value.ts";
import { PASSWORD, TYPED } from "./placeholders.ts";

export const PASSWORD_WORD = /pass(?:word|wd|phrase|code)|(?<![a-z])(?:pass|pwd?|pin)(?![a-z])/i;
const PASSWORD_KEY = /pass(?!enger|port|ive)|pwd|secret|credential|(?<![a-z])(?:pw|pin)(?![a-z])/i;
const MIN_UNNAMED_CHARS = 4;

function attempt(decode: () => string): string | undefined {
  try {
    return decode();
  } catch {
    return undefined;
  }
}

/** Each pattern gives what precedes a value, with the field's name inside it, and the value. */
const FIELDS: { pattern: RegExp; decode(text: string): string | undefined }[] = [
  {
    pattern: /((?:^|[?&#])([\w.%[\]-]{1,100})=)([^&#\s"<>]+)/g,
    decode: (text) => attempt(() => decodeURIComponent(text.replaceAll("+", " "))),
  },
  {
    pattern: /((?:"([^"\\]{1,100})"\s*:|[[,])\s*")((?:[^"\\]|\\.){1,200})(?="\s*[,}\]])/g,
    decode: (text) => attempt(() => JSON.parse(`"${text}"`)),
  },
  { pattern: /(; name="([^"]{0,100})"\r\n\r\n)([^\r]+)(?=\r\n--)/g, decode: (text) => text },
  { pattern: /(<input\b(?=[^<>]*\btype="(password)")[^<>]*?\svalue=")([^"]+)/g, decode: (text) => text },
  { pattern: /(\btextbox "([^"\n]{0,100})"[^\n:]*: "?)([^\n"]+)/g, decode: (text) => text },
];

/** Whether it is unlikely to be in a text by chance. */
export function isDistinctive(value: string): boolean {
  if (new Set(value).size < 4) return false;
  return value.length >= 12 || (value.length >= 6 && /\p{L}/u.test(value) && /[^\p{L}\s]/u.test(value));
}

export class Passwords {
  /** Those that are hidden wherever they occur. */
  readonly distinctive: HiddenValue[] = [];
  latest: string | undefined;
  /** Each as text and as UTF-8 bytes. */
  readonly #all = new Set<string>();
  readonly #fieldNames = new Set<string>();

  add(value: string, fieldNames: readonly string[]): void {
    if (!value) return;
    this.latest = value;
    for (const name of fieldNames) this.#fieldNames.add(name);
    if (this.#all.has(value)) return;
    this.#all.add(value).add(utf8(value));
    if (isDistinctive(value.trim())) this.distinctive.push(new HiddenValue(TYPED, value.trim()));
  }

  has(value: string): boolean {
    return this.#all.has(value);
  }

  isFieldName(name: string): boolean {
    return PASSWORD_KEY.test(name) || this.#fieldNames.has(name);
  }

  /** @param isSent The text is a request's, in which a page may have given the field any name. */
  scrubFields(text: string, isSent: boolean): string {
    if (!this.#all.size) return text;
    const replace = (isMeant: (name: string, value: string) => boolean) =>
      FIELDS.reduce(
        (current, { pattern, decode }) =>
          current.replace(pattern, (whole, lead: string, name: string | undefined, written: string) => {
            const value = decode(written);
            return value !== undefined && this.has(value) && isMeant(name ?? "", value) ? lead + PASSWORD : whole;
          }),
        text,
      );
    const named = replace((name) => this.isFieldName(name));
    if (named !== text || !isSent) return named;
    const mayBeUnnamed = (value: string) => value.length >= MIN_UNNAMED_CHARS && !/^password$/i.test(value);
    return this.has(text) ? PASSWORD : replace((_, value) => mayBeUnnamed(value));
  }
}
