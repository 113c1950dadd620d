export type UrlPattern = string | RegExp;

function globToRegExp(glob: string): RegExp {
  const source = glob.split(/(\*+|\{[^{}]*\})/).map((part, i) => {
    if (i % 2 === 0) return RegExp.escape(part);
    if (part.startsWith("{")) return `(?:${part.slice(1, -1).split(",").map(RegExp.escape).join("|")})`;
    return part.length > 1 ? ".*" : "[^/]*";
  });
  return new RegExp(`^${source.join("")}$`);
}

/**
 * A string is a substring. With a `*` it is a glob, which may leave out the query, and the URL's start up to any slash.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert(matchesUrl("/api/*", "http://localhost/api/cart?id=1"));
 * assert(!matchesUrl("/api/*", "http://localhost/api/cart/1"));
 * ```
 */
export function matchesUrl(pattern: UrlPattern, url: string): boolean {
  if (pattern instanceof RegExp) return url.search(pattern) >= 0;
  if (!pattern.includes("*")) return url.includes(pattern) || url.includes(encodeURI(pattern.toWellFormed()));
  const glob = globToRegExp(/^\w+:\/\//.test(pattern) ? pattern : `**/${pattern.replace(/^\*?\*?\//, "")}`);
  return glob.test(url) || glob.test(url.replace(/[?#].*/, ""));
}
