import canonicalize from "canonicalize";

/** RFC 8785 has no form for half a surrogate pair. */
function wellFormed(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(wellFormed);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key.toWellFormed(), wellFormed(part)]));
}

/** The RFC 8785 form. */
export function canonicalText(value: unknown): string {
  return canonicalize(wellFormed(value))!;
}
