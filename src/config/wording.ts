/** What help, editors and the reference say of a row. */
import type { Setting } from "../base/setting.ts";

export function isNegated({ flag }: Setting): boolean {
  return !!flag?.name.startsWith("no-");
}

export function flagHelpOf({ help, default: value, defaultText, flag }: Setting): string {
  const byDefault = defaultText ? ` (default: ${defaultText})` : typeof value === "number" ? ` (default ${value})` : "";
  return `${help}${byDefault}${flag?.repeatable ? "; repeatable" : ""}`;
}

/** As Markdown, without a last full stop. */
export function meaningOf(row: Setting): string {
  return `${isNegated(row) ? "`false`: " : ""}${row.help}${row.details ? `. ${row.details}` : ""}`;
}

/** As Markdown. Undefined if it is off or empty. */
export function defaultOf({ default: value, defaultText }: Setting): string | undefined {
  const isEmpty = !value || (typeof value === "object" && !Object.keys(value).length);
  return defaultText ?? (isEmpty && value !== 0 ? undefined : `\`${JSON.stringify(value)}\``);
}

/** For editors, which cannot follow a link into the manual. */
export function withoutLinks(markdown: string): string {
  return markdown.replace(/\. See \[.*?\]\(.*?\)$/, "").replace(/\[(.*?)\]\(.*?\)/g, "$1");
}
