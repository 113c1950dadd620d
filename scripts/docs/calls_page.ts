/** The generated parts of docs/reference/calls.md. */
import * as z from "zod";
import type { Member } from "../../src/calls/core/dialect.ts";
import { DIALECTS } from "../../src/calls/dialects.ts";
import { code } from "./markdown.ts";

/** The keys of an options object, less those that the page names once for all calls. */
function optionKeys(schema: z.core.$ZodType): string[] {
  if (schema instanceof z.ZodObject) {
    return Object.keys(schema.shape).filter((key) => !/^(timeout|timeoutMs|strict)$/.test(key));
  }
  return optionKeys(schema instanceof z.ZodPipe ? schema.out : (schema as z.ZodPrefault).unwrap());
}

function signature(name: string, { parameters }: Member): string {
  const shown = Object.entries(parameters).map(([key, schema]) => {
    if (key === "options") return optionKeys(schema).length ? `{ ${optionKeys(schema).join(", ")} }` : key;
    return !key.startsWith("...") && schema.safeParse(undefined).success ? `${key}?` : key;
  });
  return code(`${name}(${shown.join(", ")})`);
}

function callsOf(members: Record<string, Record<string, Member>>): string {
  const rows = Object.entries(members).flatMap(([kind, calls]) =>
    Object.entries(calls).filter(([, call]) => !call.isInternal).map(([name, call]) => (
      { start: `- ${signature(name, call)} ${call.effect}`, on: call.takesSelector ? `${kind}\\*` : kind }
    ))
  );
  const lines = [...Map.groupBy(rows, ({ start }) => start)].map(([start, same]) =>
    `${start}, on ${same.map(({ on }) => on).join(", ")}`
  );
  return lines.sort().join("\n");
}

export function callBlocks(): Record<string, string> {
  return Object.fromEntries(Object.entries(DIALECTS).map(([name, { members }]) => [name, callsOf(members)]));
}
