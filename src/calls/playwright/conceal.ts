/** Keeps credentials out of the record of a call. */
import type { Json } from "../../base/value_codec.ts";
import { hideCredentials, hideValue } from "../../evidence/redaction/headers.ts";

function mapFields(
  value: Json,
  change: (key: string, part: Json, fields: Record<string, Json>) => Json | undefined,
): Json {
  if (Array.isArray(value)) return value.map((item) => mapFields(item, change));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, part]) => [key, change(key, part, value) ?? mapFields(part, change)]),
  );
}

export function concealHeaders(recorded: Json): Json {
  return mapFields(recorded, (key, part) => typeof part === "string" ? hideCredentials(key, part) : undefined);
}

/** For cookies and stored items. A cookie's end goes too, since it differs from run to run. */
export function concealState(recorded: Json): Json {
  return mapFields(concealHeaders(recorded), (key, part, fields) => {
    if (key === "password") return hideValue(`${part}`);
    if (key === "records" && "indexes" in fields) return hideValue(JSON.stringify(part));
    if (!("name" in fields)) return undefined;
    return key === "value" ? hideValue(`${part}`) : key === "expires" && part !== -1 ? 0 : undefined;
  });
}
