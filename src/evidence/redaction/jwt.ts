/** JSON Web Tokens, whose claims a page may read although only the server can check them. */
import { Buffer } from "node:buffer";

/** Its groups are the header, the claims and the signature. */
export const ANY_JWT = /(eyJ[\w-]{8,2000})\.(eyJ[\w-]+)\.([\w-]{16,})/g;

export type Claims = Record<string, unknown>;

export function readClaims(encoded: string): Claims | undefined {
  try {
    return JSON.parse(Buffer.from(encoded, "base64url").toString());
  } catch {
    return undefined;
  }
}

export function writeClaims(claims: Claims): string {
  return Buffer.from(JSON.stringify(claims)).toString("base64url");
}

/** With the times that it has moved to `start` and `end`, in seconds. */
export function withTimes(claims: Claims, start: number, end: number): Claims {
  const times = { iat: start, nbf: start, auth_time: start, exp: end };
  return {
    ...claims,
    ...Object.fromEntries(Object.entries(times).filter(([name]) => typeof claims[name] === "number")),
  };
}
