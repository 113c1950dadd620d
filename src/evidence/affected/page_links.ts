/** The scripts that an HTML page names. Whatever this does not recognize is compared as it stands. */

const TAG = /<(script|link|base)\s(?:"[^"]*"|'[^']*'|[^"'>])*>/gi;
const ATTRIBUTE = /\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))/dg;

export interface PageLink {
  /** As it is written. */
  address: string;
  /** Where in the page. */
  at: number;
  url: string;
  /** Undefined for a preload. */
  runsAs?: "module" | "script";
}

export function pageLinks(html: string, pageUrl: string): PageLink[] {
  const links: PageLink[] = [];
  let base: string | undefined;
  for (const { 0: tag, 1: tagName, index } of html.matchAll(TAG)) {
    const attributes = new Map(
      [...tag.matchAll(ATTRIBUTE)].reverse().map((match) => {
        const [from, to] = match.indices!.findLast(Boolean)!;
        return [match[1]!.toLowerCase(), { value: tag.slice(from, to), at: index + from }];
      }),
    );
    const kind = tagName!.toLowerCase();
    const { value: address, at } = attributes.get(kind === "script" ? "src" : "href") ?? {};
    const url = address && URL.parse(address.replaceAll("&amp;", "&"), base ?? pageUrl)?.href;
    if (!url) continue;
    if (kind === "base") base ??= url;
    else if (kind === "script") {
      links.push({ address, at: at!, url, runsAs: attributes.get("type")?.value === "module" ? "module" : "script" });
    } else if (attributes.get("rel")?.value === "modulepreload" || attributes.get("as")?.value === "script") {
      links.push({ address, at: at!, url });
    }
  }
  return links;
}

/** `html` with other addresses in the place of its `links`. */
export function withAddresses(html: string, links: PageLink[], addresses: string[]): string {
  return links.reduceRight(
    (text, { address, at }, i) => text.slice(0, at) + addresses[i] + text.slice(at + address.length),
    html,
  );
}
