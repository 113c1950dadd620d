import type { Call } from "./app.ts";
import { missing, notFound } from "./rpc_error.ts";

/** A new ref, such as `e12`. It stores the selector, not the element. */
export function issueRef({ app, tab }: Call, selector: string): string {
  tab.refs.set(++app.lastRef, selector);
  return `e${app.lastRef}`;
}

/** The CSS selector that the request gives, by itself or through a ref. */
export function optionalSelector({ params, tab }: Call): string | undefined {
  const text = params.string("selector", "sel", "element_ref", "ref");
  const number = text && /^@?e(\d+)$/.exec(text)?.[1];
  if (!number) return text;
  return tab.refs.get(Number(number)) ?? notFound("Element reference not found", { selector: text });
}

export function requiredSelector(call: Call): string {
  return optionalSelector(call) ?? missing("selector");
}
