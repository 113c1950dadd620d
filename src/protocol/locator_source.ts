/** A locator as Playwright prints it: the code that makes it. */
import type { Receiver, ReceiverOf } from "./objects.ts";

/** @param receiverOf What an object among the arguments stands for, if it is one of ours. */
export function locatorSource(
  chain: ReceiverOf<"locator">["chain"],
  receiverOf: (value: object) => Receiver | undefined = () => undefined,
): string {
  function show(value: unknown): string {
    if (typeof value === "string") {
      return `'${JSON.stringify(value).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
    }
    if (typeof value !== "object" || value === null || value instanceof RegExp) return `${value}`;
    const inner = receiverOf(value);
    if (inner) return inner.kind === "locator" ? locatorSource(inner.chain, receiverOf) : inner.kind;
    return `{ ${Object.entries(value).map(([key, part]) => `${key}: ${show(part)}`).join(", ")} }`;
  }
  return chain.filter(({ member }) => member !== "describe").map(({ member, args }) =>
    member === "frameLocator" && args.length
      ? `locator(${show(args[0])}).contentFrame()`
      : `${member}(${args.map(show).join(", ")})`
  ).join(".");
}
