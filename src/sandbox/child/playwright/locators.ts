/** How a locator says what it is. */
import type { ReceiverOf } from "../../../protocol/objects.ts";
import { receivers } from "../host.ts";

type Locator = ReceiverOf<"locator">;

function show(value: unknown): string {
  const inner = receivers.get(value as object);
  if (inner?.kind === "locator") return sourceOf(inner);
  if (typeof value === "string") {
    return `'${JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
  }
  if (typeof value !== "object" || value instanceof RegExp) return `${value}`;
  return `{ ${Object.entries(value ?? {}).map(([key, part]) => `${key}: ${show(part)}`).join(", ")} }`;
}

export function descriptionOf({ chain }: Locator): string | null {
  const last = chain.at(-1);
  return last?.member === "describe" ? last.args[0] as string : null;
}

/** The code that makes it. */
export function sourceOf({ chain }: Locator): string {
  return chain.filter(({ member }) => member !== "describe").map(({ member, args }) =>
    member === "frameLocator" ? `locator(${show(args[0])}).contentFrame()` : `${member}(${args.map(show).join(", ")})`
  ).join(".");
}
