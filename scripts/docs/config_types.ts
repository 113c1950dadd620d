/** types/runner/config.d.ts, from the config's JSON Schema. `npm run check` holds the result against the source. */
import type * as z from "zod";
import { configJsonSchema } from "../../src/config/json_schema.ts";
import { keysWhere } from "../../src/config/table.ts";

type Schema = z.core.JSONSchema.JSONSchema;

function members({ properties = {}, required = [] }: Schema): string {
  const lines = Object.entries(properties as Record<string, Schema>).map(([key, schema]) =>
    `/** ${schema.description?.replaceAll("*/", "*\\/")} */\n${key}${required.includes(key) ? "" : "?"}: ${
      typeOf(schema)
    };`
  );
  return `{\n${lines.join("\n")}\n}`;
}

function typeOf(schema: Schema): string {
  const { $ref, anyOf, type, items, properties, additionalProperties } = schema;
  // Only JSON refers to itself.
  if ($ref) return "Json";
  if (properties?.command) return "WebServerConfig";
  if (anyOf) return anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if ("const" in schema) return JSON.stringify(schema.const);
  if (type === "array") return `${typeOf(items as Schema).replace(/^.* \| .*$/s, "($&)")}[]`;
  if (type === "object") {
    return properties ? members(schema) : `Record<string, ${typeOf(additionalProperties as Schema)}>`;
  }
  if (!type) throw new Error(`Cannot write a type for ${JSON.stringify(schema)}`);
  return [type].flat().map((name) => name === "integer" ? "number" : name).join(" | ");
}

export function configTypes(): string {
  const all = configJsonSchema().properties as Record<string, Schema>;
  const takenBy = (use: string) => {
    const keys = keysWhere(({ library }) => library === use);
    return members({ properties: Object.fromEntries(keys.map((key) => [key, all[key]!])) });
  };
  return [
    "// The keys of `tabspec.json` that the library takes. `npm run docs` writes this file from src/config/table.ts.\n" +
    'import type { Json } from "./record.d.ts";',
    `export interface WebServerConfig ${members(all.webServer!.anyOf![0]!)}`,
    `export interface TabConfig ${takenBy("run and openTab")}`,
    `export interface RunConfig extends TabConfig ${takenBy("run")}`,
  ].join("\n\n");
}
