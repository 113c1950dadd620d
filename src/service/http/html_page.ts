/** Pages that the service shows in a browser. */
import { hashSource } from "../../report/html/page.ts";

/** @param policy What the page may do, besides nothing. */
export function htmlResponse(html: string, policy: string[]): Response {
  const directives = new Set(["default-src 'none'", "base-uri 'none'", "form-action 'none'", ...policy]);
  return new Response(html, {
    headers: {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": [...directives].join("; "),
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
      "x-dns-prefetch-control": "off",
      "cache-control": "no-store",
    },
  });
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** A page of our own, in which nothing can become markup. `body` must be escaped already. */
export function ownPage(
  { title, style, body, policy }: { title: string; style: string; body: string; policy: string[] },
): Response {
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
${body}
</body>
</html>
`;
  const strict = ["img-src data:", "require-trusted-types-for 'script'", "trusted-types 'none'"];
  return htmlResponse(html, [`style-src ${hashSource(style)}`, ...strict, ...policy]);
}
