/** What cmux makes of the text that it is asked to open. */

const PLAIN_HTTP_HOSTS = /^(localhost|.+\.localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|.+\.localtest\.me)$/;
const BARE_LOOPBACK = /^(localhost|[\w.-]+\.localhost|127(\.\d+){3}|\[::1\])([:/?#]|$)/i;
const HOST_AND_PORT = /^[\w.-]+:\d+([/?#]|$)/;
/** Engines refuse port 1 without connecting, so not even a reload leaves the machine. */
const SEARCH_URL = "http://search.localhost:1/?q=";

/**
 * The URL that an address bar would load: a search, unless the text looks like a web or file address.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(parseAddress("localhost:3000/a"), "http://localhost:3000/a");
 * assert.equal(parseAddress("example.test"), "https://example.test/");
 * assert.equal(searchedText(parseAddress("about:blank")), "about:blank");
 * ```
 */
export function parseAddress(text: string): string {
  return navigableUrl(text)?.href ?? SEARCH_URL + encodeURIComponent(text.toWellFormed());
}

function navigableUrl(text: string): URL | null {
  if (text.includes(" ")) return null;
  if (BARE_LOOPBACK.test(text)) return URL.parse(`http://${text}`);
  if (/^(https?:|file:\/)/i.test(text)) return URL.parse(text);
  const isHostLike = HOST_AND_PORT.test(text) || (!URL.canParse(text) && /^[^/].*[./]/.test(text));
  return isHostLike ? URL.parse(`https://${text}`) : null;
}

/** As {@link parseAddress}, but any URL with a scheme is kept, as when a surface is opened. */
export function parseOpeningAddress(text: string): string {
  return (HOST_AND_PORT.test(text) ? null : URL.parse(text))?.href ?? parseAddress(text);
}

export function searchedText(url: string): string | undefined {
  return url.startsWith(SEARCH_URL) ? new URL(url).searchParams.get("q")! : undefined;
}

/** cmux asks the user about such a URL, and loads nothing meanwhile. */
export function needsConsent(url: string): boolean {
  const parsed = URL.parse(url);
  return parsed?.protocol === "http:" && !PLAIN_HTTP_HOSTS.test(parsed.hostname);
}

/** A page of the host's own. */
export function noticePage(title: string, ...paragraphs: string[]): string {
  const escape = (text: string) => text.replace(/[<&]/g, (char) => `&#${char.charCodeAt(0)};`);
  const body = paragraphs.map((text) => `<p>${escape(text)}</p>`).join("");
  return `<!doctype html><meta charset="utf-8"><title>${escape(title)}</title><h1>${escape(title)}</h1>${body}`;
}
