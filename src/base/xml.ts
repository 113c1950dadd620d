import { inert } from "./terminal_text.ts";

export type Attributes = Record<string, string | number | undefined>;

/** XML has no way to hold most control characters, half a surrogate pair, U+FFFE or U+FFFF. */
function escape(text: string, special = /[&<>]/g): string {
  return inert(text.toWellFormed()).replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(special, (char) => ({ "&": "&amp;", "<": "&lt;", ">": "&gt;" })[char] ?? `&#${char.charCodeAt(0)};`);
}

/** @param content Text, or elements. */
export function element(name: string, attributes: Attributes, content: string | string[] = []): string {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${escape(String(value), /[&<>"\n\t]/g)}"`).join("");
  if (!content.length) return `<${name}${pairs}/>`;
  return `<${name}${pairs}>${typeof content === "string" ? escape(content) : `\n${content.join("\n")}\n`}</${name}>`;
}
