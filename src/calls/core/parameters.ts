/** The kinds of argument that several calls take. */
import * as z from "zod";
import { LOAD_STATES } from "../../tab/navigation.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import { ScriptObject } from "./receivers.ts";

export const milliseconds = z.number().nonnegative();
const TIME = { timeout: milliseconds.optional(), timeoutMs: milliseconds.optional() };

/** An options object, which may be left out. Any other key is refused by name. */
export function options<Shape extends z.ZodRawShape>(shape: Shape) {
  const schema = z.strictObject({ ...TIME, ...shape });
  return schema.prefault({} as z.input<typeof schema>);
}

export const onlyTime = options({});
export const keyOptions = options({ delay: milliseconds.optional() });
export const flag = z.boolean().optional();
/** Numbers are welcome where text is typed. */
export const text = z.union([z.string(), z.number().transform(String)], "expected a string");
export const point = z.object({ x: z.number(), y: z.number() });
export const pattern = z.union([z.string(), z.instanceof(RegExp)], "expected a string or a RegExp");
export const scriptFunction = z.instanceof(ScriptFunction, { error: "expected a function" });
export const matcher = z.union([pattern, scriptFunction], "expected a string, a RegExp or a function");
export const code = z.union([z.string(), scriptFunction], "expected a function or a string");
export const anything = z.array(z.unknown());
export const selector = z.union(
  [z.string(), z.instanceof(ScriptObject)],
  "expected a selector string, a handle or a locator. For an id from observe(), pass tab.id(n)",
);
export const button = z.enum(["left", "right", "middle"]).optional();

const loadState = z.enum(LOAD_STATES);
/** Puppeteer also takes a list, of which the latest state counts. */
export const waitUntil = z.union([
  loadState,
  z.array(loadState).min(1).transform((states) => LOAD_STATES.findLast((state) => states.includes(state))!),
], `expected one of ${LOAD_STATES.join(", ")}`).default("load");

/** Any number of `item`, singly or in lists. */
export function several<Item extends z.ZodType>(item: Item) {
  return z.array(z.unknown()).transform((given) => given.flat()).pipe(z.array(item));
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return Object.getPrototypeOf(value ?? "") === Object.prototype;
}
