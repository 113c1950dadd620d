/** Checks a call's arguments against its parameters. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { suggest } from "../../base/suggest.ts";

/** In order. A name that starts with `...` takes the rest. */
export type Parameters = Record<string, z.ZodType>;
export type Arguments<P extends Parameters> = {
  [Key in keyof P as Key extends `...${infer Name}` ? Name : Key]: z.output<P[Key]>;
};

function describeIssue(name: string, schema: z.ZodType, issue: z.core.$ZodIssue): string {
  const place = [name, ...issue.path].join(".");
  if (issue.code !== "unrecognized_keys") {
    return `${place} is wrong (${issue.message.replace(/^Invalid (input|option): /, "")})`;
  }
  const inner = schema instanceof z.ZodPrefault ? schema.unwrap() : schema;
  const known = inner instanceof z.ZodObject && !issue.path.length ? Object.keys(inner.shape) : [];
  const meant = suggest(issue.keys[0]!, known);
  const hint = meant ? `; did you mean "${meant}"?` : known.length ? `; it takes ${known.join(", ")}` : "";
  return `${place} has no "${issue.keys[0]}"${hint}`;
}

/** Checks and names a call's arguments. */
export function parseArguments(
  name: string,
  parameters: Parameters,
  args: unknown[],
): Record<string, unknown> {
  const entries = Object.entries(parameters);
  const refuse = (reason: string) => {
    const names = entries.map(([key, schema]) => schema.safeParse(undefined).success ? `${key}?` : key);
    return new TabspecError(`Cannot call ${name}: ${reason}`, { next: `Call it as ${name}(${names.join(", ")})` });
  };
  const hasRest = entries.at(-1)?.[0].startsWith("...");
  if (!hasRest && args.slice(entries.length).some((extra) => extra !== undefined)) {
    throw refuse("it has too many arguments");
  }

  const named: Record<string, unknown> = {};
  for (const [index, [key, schema]] of entries.entries()) {
    const bare = key.replace("...", "");
    const result = schema.safeParse(bare === key ? args[index] : args.slice(index));
    if (!result.success) {
      throw refuse(
        args[index] === undefined ? `${bare} is missing` : describeIssue(bare, schema, result.error.issues[0]!),
      );
    }
    named[bare] = result.data;
  }
  return named;
}
