import type * as z from "zod";
import { assetText } from "../base/assets.ts";
import type { Call } from "./app.ts";
import type operations from "./page/dom_entry.ts";
import { runScript, ScriptError } from "./scripts.ts";

type Operations = typeof operations;
type ArgumentsOf<Work> = Work extends (document: Document, ...rest: infer Rest) => unknown ? Rest : never;

/** The name of a function in `page/dom_entry.ts`, and its arguments. */
export type Operation = { [Name in keyof Operations]: [Name, ...ArgumentsOf<Operations[Name]>] }[keyof Operations];

/** An expression that holds all of its code: nothing stays in the page, and no CSP objects. */
export function sourceOf([name, ...args]: Operation): string {
  return `${assetText("host_dom.js")}.${name}(document, ${args.map((arg) => JSON.stringify(arg)).join()})`;
}

/** @throws {ScriptError} */
export async function operate<T>(call: Call, shape: z.ZodType<T>, operation: Operation, limitMs?: number): Promise<T> {
  const result = shape.safeParse(await runScript(call, `return ${sourceOf(operation)}`, { limitMs }));
  if (!result.success) throw new ScriptError("The page gave a result of an unexpected shape");
  return result.data;
}
