/** Finds what a server would take as proof of who is asking, by where it stands and how it looks. */
import { hideCredentials } from "./headers.ts";
import { ANY_JWT, readClaims } from "./jwt.ts";

export interface Token {
  /** The name of the cookie, header or field in which it was found. */
  name: string;
  value: string;
}

const CREDENTIAL_NAME =
  /token|jwt|sess|[cx]srf|secret|credential|bearer|remember|auth(?!or(?!iz))|api.?key|(?<![a-z])sid$|^(jti|(at|c|s)_hash)$/i;
/** As often the name of something that the page shows. */
const VAGUE_NAME = /^(access|refresh|key|ticket)$/i;
/** In a list, a "session" is more likely a talk or a chat. */
const NAME_IN_ROW = /token|jwt|secret|api.?key/i;
/** Places in a list, and facts about a token. */
const OTHER_NAME = /page|next|prev|cursor|continu|sync|(type|name|ur[il]|endpoint|method|scope|count|_at|in|time)s?$/i;
/** Below a credential's name, as in `session: { id }`. */
const INNER_NAME = /^(id|value|)$/;
const OAUTH_NAME = /^(access|refresh|id)_token$/;
/** Each gives a name and a value: in a query or a form, in code, and in an input or a meta element. */
const FIELDS = [
  /(?:^|[?&#;])(?<name>[\w.-]{1,60})=(?<value>[^&#\s"'<>\\]{8,})/g,
  /(?<![\w-])(?<name>[\w-]{1,60})["']?\s*[:=]\s*["'](?<value>[^\s"'<>]{8,})["']/g,
  /<(?:input|meta)\b(?=[^<>]*\bname=["']?(?<name>[\w.-]+))[^<>]*\b(?:value|content)=["']?(?<value>[^\s"'<>]+)/g,
];
const MIN_CHARS = 8;
const LONG_CHARS = 16;

export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(name) && !OTHER_NAME.test(name.replace(/login$/i, ""));
}

/** Whether it would be in other text only as itself. Words, dates, paths and addresses may be there by chance. */
function isDistinctive(value: string, trust: "certain" | "named" | "unnamed"): boolean {
  if (value.length < MIN_CHARS || /\s|__redacted|^https?:|^\d{4}-\d\d-\d\d|@.*\./.test(value)) return false;
  const isRandom = (value.match(/\d[a-z]|[a-z]\d/gi)?.length ?? 0) >= 3 ||
    (value.length >= LONG_CHARS && (value.match(/[a-z][A-Z]/g)?.length ?? 0) >= 4);
  if (trust === "unnamed") return (isRandom || /^[\da-f-]{16,}$/i.test(value)) && !/^\/[a-z]+\//.test(value);
  if (isRandom || (/\d/.test(value) && (/[a-z]/i.test(value) || value.length >= LONG_CHARS))) return true;
  return trust === "certain" && (value.length >= LONG_CHARS || /[^a-z]/.test(value.slice(1)));
}

/** A cookie's or a parameter's value as the server reads it. */
export function decoded(value: string): string {
  const bare = value.trim().replace(/^"(.*)"$/, "$1");
  try {
    return decodeURIComponent(bare);
  } catch {
    return bare;
  }
}

/** What a page or a server may take out of a value, as from `id.signature` or `token|hash`. */
export function partsOf(value: string): string[] {
  const jwts = value.match(ANY_JWT) ?? [];
  const rest = value.replace(ANY_JWT, " ").split(/[\s|:.,&="]/);
  return [...jwts, ...rest.filter((part) => part.length >= LONG_CHARS && isDistinctive(part, "unnamed"))];
}

function* found(name: string, value: string, trust: Parameters<typeof isDistinctive>[1]): Generator<Token> {
  if (isDistinctive(value, trust)) yield { name, value };
  if (!value.includes("__redacted")) yield* partsOf(value).map((part) => ({ name, value: part }));
  // A secret among a JWT's claims has left a placeholder there.
  else yield* found(name, /^eyJ.*\.((?!.*__redacted)[\w-]{16,})$/.exec(value)?.[1] ?? "", "certain");
}

function* inJson(json: unknown, maySignIn: boolean, name = "", outer = "", isRow = false): Generator<Token> {
  if (Array.isArray(json)) {
    for (const item of json) yield* inJson(item, maySignIn, name, outer, true);
  } else if (typeof json === "object" && json) {
    for (const [key, part] of Object.entries(json)) yield* inJson(part, maySignIn, key, name, isRow);
  } else if (typeof json === "string") {
    const [meant, value] = [INNER_NAME.test(name) ? outer : name, json.replace(/^Bearer /, "")];
    if (isCredentialName(meant) && (!isRow || NAME_IN_ROW.test(meant))) {
      yield* found(meant, value, maySignIn ? "certain" : "named");
    } else if (VAGUE_NAME.test(meant) && maySignIn && !isRow && value.length >= LONG_CHARS) {
      yield* found(meant, value, "unnamed");
    } else if (value.includes("=")) yield* inFields(value, isCredentialName);
  }
}

function* inFields(text: string, isMeant: (name: string) => boolean): Generator<Token> {
  for (const pattern of FIELDS) {
    for (const { groups } of text.matchAll(pattern)) {
      const { name = "", value = "" } = groups!;
      if (isMeant(name)) yield* found(name, decoded(value).replaceAll("\\/", "/"), "named");
    }
  }
}

/** A JWT comes after what it holds. */
function* inJwts(text: string): Generator<Token> {
  for (const [value, , claims, signature] of text.matchAll(ANY_JWT)) {
    if (value.includes("__redacted")) continue;
    yield* inJson(readClaims(claims!), false);
    yield { name: "signature", value: signature! };
    yield { name: "jwt", value };
  }
}

export function* tokensInHeaders(headers: Record<string, string>): Generator<Token> {
  for (const [header, text] of Object.entries(headers)) {
    const credentials: Token[] = [];
    hideCredentials(header, text, (value, name) => (credentials.push({ name, value: decoded(value) }), value));
    for (const { name, value } of credentials) {
      yield* inJwts(value);
      yield* found(name, value, isCredentialName(name) ? "certain" : "unnamed");
    }
    yield* inJwts(text);
    if (header === "location") yield* inFields(text, isCredentialName);
    else if (!credentials.length && isCredentialName(header) && !/^(access-control|www)-/.test(header)) {
      yield* found(header, text.replace(/^Bearer /, ""), "named");
    }
  }
}

/** In a URL or a request's body, where any other field is part of what is asked. */
export function* tokensSent(text: string): Generator<Token> {
  yield* inJwts(text);
  yield* inFields(text, (name) => OAUTH_NAME.test(name));
}

/** @param maySignIn The request sent something and succeeded. Other responses may be translations or documentation. */
export function* tokensReceived(text: string, json: object | undefined, maySignIn: boolean): Generator<Token> {
  yield* inJwts(text);
  yield* json ? inJson(json, maySignIn) : inFields(text, isCredentialName);
}
