/** The JSON Schema of `tabspec.json`, for editors. The build writes it to dist/. */
import * as z from "zod";
import { configSchema } from "./config.ts";
import { ROWS } from "./table.ts";
import { defaultOf, meaningOf, withoutLinks } from "./wording.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const DESCRIPTIONS: Record<string, string> = Object.fromEntries([
  ["$schema", "Where editors find this schema."],
  ...ROWS.flatMap(([key, row]) => [
    [key, `${withoutLinks(meaningOf(row))}.${defaultOf(row) ? ` Default: ${defaultOf(row)}.` : ""}`],
    ...Object.entries(row.fields ?? {}).map(([path, text]) => [`${key}.${path}`, `${text}.`]),
  ]),
]);

function describe(schema: Schema, path: string[] = []): void {
  for (const form of [...schema.anyOf ?? [], schema.items].flat()) if (typeof form === "object") describe(form, path);
  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    if (typeof property !== "object") continue;
    property.description = DESCRIPTIONS[[...path, key].join(".")];
    describe(property, [...path, key]);
  }
}

export function configJsonSchema(): Schema {
  // Draft 7 is the newest that all editors read in full.
  const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
  // A lone server is made a list before it is checked, which zod cannot see.
  const servers = schema.properties!.webServer as Schema;
  schema.properties!.webServer = { anyOf: [servers.items as Schema, servers] };
  describe(schema);
  return { title: "tabspec.json", allowComments: true, allowTrailingCommas: true, ...schema };
}
