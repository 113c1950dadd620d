import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { UsageError } from "../../base/errors.ts";

export const TOKEN_VARIABLE = "TABSPEC_TOKEN";

export function newCredential(): string {
  return randomBytes(24).toString("hex");
}

/** Takes the same time wherever they differ, and whatever their lengths. */
export function isSameCredential(a: string, b: string): boolean {
  const hash = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(hash(a), hash(b));
}

export function bearerOf(request: Request): string {
  return /^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
}

/** Takes the user's token out of the environment, so that no script, browser or web server inherits it. */
export function takeToken(): string | undefined {
  const token = Deno.env.get(TOKEN_VARIABLE);
  Deno.env.delete(TOKEN_VARIABLE);
  if (token === undefined || /^[!-~]+$/.test(token)) return token;
  throw new UsageError(`Cannot use ${TOKEN_VARIABLE}: ${token ? "it does not fit in a header" : "it is empty"}`, {
    next: "Use ASCII without spaces, or unset it to have a token made",
  });
}
