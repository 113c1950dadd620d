/** Code that runs in a page or a worker, and handles for what stays there. */
import type { InPage } from "../evaluation.d.ts";
import type { ParsedJson, TimeOptions } from "../values.d.ts";
import type { ElementHandle } from "./elements.d.ts";

export interface EvaluateOptions extends TimeOptions {
  /** A function in the argument becomes one by which the page calls it. */
  exposeFunctions?: boolean;
}

/** Runs in the page, on an element, a list of them or a handle's value. */
export type OnSubject<Subject, Arg, Result> = string | ((subject: Subject, arg: InPage<Arg>) => Result);
export type InDocument<Arg, Result> = string | ((arg: InPage<Arg>) => Result);
export type HandleOf<Value> = [Value] extends [Node] ? ElementHandle : JSHandle<Value>;

/** The function sees none of the test's variables: pass those in `arg`. */
export interface Evaluating {
  evaluate<Result, Arg = unknown>(
    fn: InDocument<Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<Awaited<Result>>;
  /** Leaves the result in the page. */
  evaluateHandle<Result, Arg = unknown>(
    fn: InDocument<Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<HandleOf<Awaited<Result>>>;
}

export interface EvaluatingOn<Own> {
  evaluate<Result, Arg = unknown, Subject = Own>(
    fn: OnSubject<Subject, Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<Awaited<Result>>;
  evaluateHandle<Result, Arg = unknown, Subject = Own>(
    fn: OnSubject<Subject, Arg, Result>,
    arg?: Arg,
    options?: EvaluateOptions,
  ): Promise<HandleOf<Awaited<Result>>>;
}

export interface JSHandle<Value = ParsedJson> extends EvaluatingOn<Value> {
  jsonValue(): Promise<Value>;
  getProperty(name: string): Promise<JSHandle>;
  getProperties(): Promise<Map<string, JSHandle>>;
  asElement(): ElementHandle | null;
  dispose(): Promise<void>;
  toString(): string;
}

/** Takes back what a call has added. */
export interface Disposable {
  dispose(): Promise<void>;
}
