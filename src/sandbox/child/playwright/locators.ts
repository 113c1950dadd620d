/** How a locator says what it is. */
import { locatorSource } from "../../../protocol/locator_source.ts";
import type { ReceiverOf } from "../../../protocol/objects.ts";
import { receivers } from "../host.ts";

type Locator = ReceiverOf<"locator">;

export function descriptionOf({ chain }: Locator): string | null {
  const last = chain.at(-1);
  return last?.member === "describe" ? last.args[0] as string : null;
}

/** The code that makes it. */
export function sourceOf({ chain }: Locator): string {
  return locatorSource(chain, (value) => receivers.get(value));
}
