/** Functions that run in the page. They see none of the spec's variables: pass those as arguments. */
import type { Located } from "./values.d.ts";

type Carried = Date | RegExp | Error | Uint8Array | ReadonlyMap<unknown, unknown> | ReadonlySet<unknown>;

/** An argument as the page receives it: handles and locators have become their elements. */
export type InPage<Value> = Value extends Located ? HTMLElement
  : Value extends { jsonValue(): Promise<infer Held> } ? Held
  : Value extends (...args: never[]) => unknown ? Value
  : Value extends Carried ? Value
  : Value extends object ? { [Key in keyof Value]: InPage<Value[Key]> }
  : Value;

type AllInPage<Args extends unknown[]> = { [Index in keyof Args]: InPage<Args[Index]> };

/** A string may be an expression, a function, or a body with `return` and `await`. */
export type PageFunction<Args extends unknown[], Result> = string | ((...args: AllInPage<Args>) => Result);

/** Its first parameter is the element, or the list of elements. */
export type ElementFunction<Subject, Args extends unknown[], Result> =
  | string
  | ((subject: Subject, ...args: AllInPage<Args>) => Result);

/** What a wait for a function ends with. */
export type Truthy<Result> = Exclude<Awaited<Result>, false | 0 | "" | null | undefined>;

/** The value that a page's `waitForFunction` found. */
export interface Boxed<Value> {
  jsonValue(): Promise<Value>;
  dispose(): Promise<void>;
}

// Without this, a declaration file exports its private names too.
export {};
