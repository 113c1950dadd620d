/** Jest's matchers. The sandbox cannot read files and matchers cannot wait, so their source is fetched beforehand. */
import type { MatcherUtils } from "expect";
import { type Supplies, SUPPLIES_CALL } from "../../../protocol/expect.ts";
import { GLOBAL } from "../../../protocol/objects.ts";
import type { Host } from "../host.ts";
import type Library from "./library_entry.ts";

const evaluateGlobally = eval;

let supplies: Supplies | undefined;
let loaded: typeof Library | undefined;
let tools: Pick<MatcherUtils, "equals" | "utils"> | undefined;

export async function fetchLibraryFor(code: string, host: Host): Promise<void> {
  if (code.includes("expect")) supplies ??= await host.call(GLOBAL, SUPPLIES_CALL, []) as Supplies;
}

export function takeSupplies(given: Supplies): void {
  supplies = given;
}

export function defaultTimeout(): number | undefined {
  return supplies?.timeout;
}

export function library(): typeof Library {
  if (supplies) return loaded ??= evaluateGlobally(supplies.source);
  throw new Error("Cannot use expect: the spec's code never names it\nNext: Call it by that name");
}

/** What a custom matcher finds on `this`. Jest hands them to its own custom matchers alone. */
export function matcherTools(): Pick<MatcherUtils, "equals" | "utils"> {
  if (tools) return tools;
  library().extend({
    lendTools() {
      tools = { equals: this.equals, utils: this.utils };
      return { pass: true, message: () => "" };
    },
  });
  (library()(null) as unknown as { lendTools(): void }).lendTools();
  return tools!;
}
