import { TabspecError } from "../../base/errors.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import { Handed } from "../core/remotes.ts";
import type { OnContext } from "../core/scope.ts";

const TOKEN = /\\.|(?<=\/)\*{2,}\/|\*+|\{[^{}]*\}|[^]/g;

function sourceOf(glob: string): string {
  return glob.replace(TOKEN, (token) => {
    if (token.startsWith("*")) return token.endsWith("/") ? "(?:.+/)?" : token.length > 1 ? ".*" : "[^/]*";
    if (token === "{" || token === "}") throw new TabspecError(`the glob has an unmatched '${token}'`);
    if (token.startsWith("{")) return `(?:${token.slice(1, -1).split(",").map(sourceOf).join("|")})`;
    return token.at(-1)!.replace(/[$^+.*?()|[\]{}\\]/, "\\$&");
  });
}

/** Resolves a glob as a URL, with what is special in it kept from the parser. */
function resolve(glob: string, baseUrl: string | undefined): string {
  if (/^(\*|about:|data:)/.test(glob)) return glob;
  const kept: string[] = [];
  const masked = glob.replace(/\\.|\*+|\{[^{}]*\}|[{}]/g, (special) => `glob${kept.push(special) - 1}part`);
  return URL.parse(masked, baseUrl)?.href.replace(/glob(\d+)part/g, (_, index) => kept[index]!) ?? glob;
}

/**
 * A URL glob as Playwright reads it: it must match the whole URL, and starts from the base URL unless it starts with `*`.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.match("http://shop/api/cart", globToRegExp("/api/{cart,user}", "http://shop"));
 * assert.doesNotMatch("http://shop/api/cart?id=1", globToRegExp("/api/cart", "http://shop"));
 * ```
 */
export function globToRegExp(glob: string, baseUrl: string | undefined): RegExp {
  return new RegExp(glob ? `^${sourceOf(resolve(glob, baseUrl))}$` : "");
}

export function toRegExp({ context }: OnContext, pattern: string | RegExp): RegExp {
  return typeof pattern === "string" ? globToRegExp(pattern, context.baseUrl) : pattern;
}

export function urlTest(
  scope: OnContext,
  wanted: string | RegExp | ScriptFunction,
): (href: string) => Promise<boolean> {
  if (wanted instanceof ScriptFunction) {
    return async (href) => !!await wanted.invoke(new Handed({ kind: "url", href }, href));
  }
  const pattern = toRegExp(scope, wanted);
  return (href) => Promise.resolve(href.search(pattern) >= 0);
}
