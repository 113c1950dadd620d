/** `assert`: `node:assert/strict`, declared here so that Node's types are not needed. */

type Message = string | Error;
/** A pattern for the error as text, its class, a function that judges it, or properties that it must have. */
type ExpectedError = RegExp | (new (...args: never[]) => unknown) | ((error: Error) => boolean) | object;
type Pending = PromiseLike<unknown> | (() => PromiseLike<unknown>);

export interface AssertionError extends Error {
  actual: unknown;
  expected: unknown;
  operator: string;
}

export interface Assert {
  /** Fails the spec unless `condition` is truthy. A promise, a function or a locator is refused. */
  (condition: unknown, message?: Message): asserts condition;
  ok(condition: unknown, message?: Message): asserts condition;
  /** Compares with `Object.is`. */
  equal(actual: unknown, expected: unknown, message?: Message): void;
  strictEqual: Assert["equal"];
  notEqual(actual: unknown, expected: unknown, message?: Message): void;
  notStrictEqual: Assert["notEqual"];
  deepEqual(actual: unknown, expected: unknown, message?: Message): void;
  deepStrictEqual: Assert["deepEqual"];
  notDeepEqual(actual: unknown, expected: unknown, message?: Message): void;
  notDeepStrictEqual: Assert["notDeepEqual"];
  /** Compares only what `expected` has. */
  partialDeepStrictEqual(actual: unknown, expected: unknown, message?: Message): void;
  match(text: string, pattern: RegExp, message?: Message): void;
  doesNotMatch(text: string, pattern: RegExp, message?: Message): void;
  throws(fn: () => unknown, expected?: ExpectedError | string, message?: Message): void;
  doesNotThrow(fn: () => unknown, expected?: ExpectedError | string, message?: Message): void;
  rejects(pending: Pending, expected?: ExpectedError | string, message?: Message): Promise<void>;
  doesNotReject(pending: Pending, expected?: ExpectedError | string, message?: Message): Promise<void>;
  ifError(value: unknown): asserts value is null | undefined;
  fail(message?: Message): never;
  readonly strict: Assert;
  readonly AssertionError: new (options: Partial<AssertionError>) => AssertionError;
}

// Without this, a declaration file exports its private names too.
export {};
