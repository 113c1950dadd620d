/** Headers that carry credentials. They keep all that says what kind of credential it was. */
import { ANY_PLACEHOLDER, HIDDEN } from "./placeholders.ts";

/** An empty value deletes a cookie, and the placeholder of a secret can be restored. */
export function hideValue(value: string): string {
  return value.trim().replace(ANY_PLACEHOLDER, "") ? HIDDEN : value;
}

function hidePair(pair: string): string {
  const start = pair.indexOf("=") + 1;
  return pair.slice(0, start) + hideValue(pair.slice(start));
}

export function hideCredentials(name: string, value: string): string {
  switch (name.toLowerCase()) {
    case "authorization":
    case "proxy-authorization": {
      const scheme = /^[A-Za-z][\w-]{0,19} +(?=\S)/.exec(value)?.[0] ?? "";
      return scheme + hideValue(value.slice(scheme.length));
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
