/** What stands in a record for a hidden value. No character of it needs escaping in JSON, HTML, a URL or a cookie. */
import { Buffer } from "node:buffer";

/** For the value of a credential header or a cookie. */
export const HIDDEN = "__redacted__";
/** The name of whatever was typed into a password field. No environment variable can have it. */
export const TYPED = "typed-password";
export const ANY_PLACEHOLDER = /__redacted(?:-[a-z0-9-]+)?(?:\.[\w-]+?)?__/g;

/** @param tag How the value was encoded, where it must be possible to put it back. */
export function placeholder(name: string, tag = ""): string {
  return `__redacted${tag && `-${tag}`}.${name}__`;
}

export const PASSWORD = placeholder(TYPED);

/** Whether a value needed encoding depends on the value, so tags are under no digest. */
export function withoutTags(text: string): string {
  return text.replace(/__redacted-[a-z0-9-]+\./g, "__redacted.");
}

export function hasTags(bytes: Uint8Array): boolean {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes("__redacted-");
}
