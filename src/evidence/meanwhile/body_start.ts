import { asText, clip } from "../../base/text.ts";
import type { Exchange } from "../../tab/driver.ts";

const SHOWN_CHARS = 160;
/** A page with more text than this begins with its menus, so its title says more. */
const SHORT_PAGE_CHARS = 400;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', "#39": "'", nbsp: " " };

/** Only this much of an error response is looked at. */
export const READ_BYTES = 8192;

function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

function textOfPage(html: string): string {
  const title = /<title[^<>]*>([^<]*)/i.exec(html)?.[1] ?? "";
  const text = oneLine(html.replace(/<(title|script|style)\b.*?(<\/\1>|$)|<[^<>]*(>|$)/gis, " "));
  return (text && text.length <= SHORT_PAGE_CHARS ? text : title)
    .replace(/&(#?\w+);/g, (whole, name) => Object.hasOwn(ENTITIES, name) ? ENTITIES[name]! : whole);
}

/** The start of an error response's body, unless that says no more than its status and path do. */
export function bodyStart(
  { type, url, response }: Pick<Exchange, "type" | "url" | "response">,
  bytes: Uint8Array,
): string | undefined {
  // The last character may have been cut in two.
  const whole = [0, 1, 2, 3].values().map((less) => asText(bytes.subarray(0, bytes.length - less))).find(Boolean);
  if (!whole || !response) return undefined;
  const isPage = /html/.test(response.headers["content-type"] ?? "");
  // A document is there to be looked at, and a missing image's page explains nothing.
  if (isPage && type !== "fetch" && type !== "xhr") return undefined;
  const text = oneLine(isPage ? textOfPage(whole) : whole);
  const words = (each: string) => each.toLowerCase().replace(`${response.status}`, "").replace(/[^\p{L}\p{N}]/gu, "");
  const withoutPath = text.replace(URL.parse(url)?.pathname ?? "", "");
  return ["", "notfound", words(response.statusText)].includes(words(withoutPath))
    ? undefined
    : clip(text, SHOWN_CHARS);
}
