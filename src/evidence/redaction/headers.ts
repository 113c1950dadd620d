/** Headers that carry credentials. They keep all that says what kind of credential it was. */
import { ANY_PLACEHOLDER, HIDDEN } from "./placeholders.ts";

/** An empty value deletes a cookie, and the placeholder of a secret can be restored. */
export function hideValue(value: string): string {
  return value.trim().replace(ANY_PLACEHOLDER, "") ? HIDDEN : value;
}

/** @param hide Gets each credential, with the name of its cookie or header. */
export function hideCredentials(
  name: string,
  value: string,
  hide: (credential: string, name: string) => string = hideValue,
): string {
  const hidePair = (pair: string) => {
    const start = pair.indexOf("=") + 1;
    return pair.slice(0, start) + hide(pair.slice(start), pair.slice(0, Math.max(0, start - 1)).trim());
  };
  switch (name.toLowerCase()) {
    case "authorization":
    case "proxy-authorization": {
      const scheme = /^[A-Za-z][\w-]{0,19} +(?=\S)/.exec(value)?.[0] ?? "";
      return scheme + hide(value.slice(scheme.length), name);
    }
    case "cookie":
      return value.replace(/[^;\s][^;]*/g, hidePair);
    case "set-cookie":
      // Several are joined by a line feed or by a comma, which a date has too.
      return value.split(/(\n|, (?=[^\s;,=]+=))/).map((part, i) => i % 2 ? part : part.replace(/^[^;]*/, hidePair))
        .join("");
    default:
      return value;
  }
}

type Headers = Record<string, string>;

/** In memory only, and no longer than the record that has the hidden form. */
const unhidden = new WeakMap<Headers, Headers>();

export function withoutCredentials(headers: Headers): Headers {
  const hidden = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, hideCredentials(name, value)]),
  );
  unhidden.set(hidden, headers);
  return hidden;
}

/** A recording must know the credentials to find where else they are. Those of a stored record stay hidden. */
export function withCredentials(headers: Headers): Headers {
  return unhidden.get(headers) ?? headers;
}
