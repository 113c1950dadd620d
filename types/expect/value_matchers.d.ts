/** Jest's matchers, which judge a value once. */
import type { Pattern } from "../values.d.ts";

type Class = abstract new (...args: never[]) => unknown;

/** `Done` is `void`, or a promise after `resolves`, `rejects` and `expect.poll`. */
export interface ValueMatchers<Done> {
  /** Compares with `Object.is`. */
  toBe(expected: unknown): Done;
  /** Compares deeply, and passes over `undefined` properties and classes. */
  toEqual(expected: unknown): Done;
  toStrictEqual(expected: unknown): Done;
  /** Compares only what `expected` has. */
  toMatchObject(expected: object): Done;
  toHaveProperty(path: string | readonly (string | number)[], value?: unknown): Done;
  toContain(item: unknown): Done;
  toContainEqual(item: unknown): Done;
  toHaveLength(length: number): Done;
  toMatch(pattern: Pattern): Done;
  /** By default to 2 decimal digits. */
  toBeCloseTo(expected: number, digits?: number): Done;
  toBeGreaterThan(bound: number | bigint): Done;
  toBeGreaterThanOrEqual(bound: number | bigint): Done;
  toBeLessThan(bound: number | bigint): Done;
  toBeLessThanOrEqual(bound: number | bigint): Done;
  toBeInstanceOf(expected: Class): Done;
  toBeTruthy(): Done;
  toBeFalsy(): Done;
  toBeNull(): Done;
  toBeDefined(): Done;
  toBeUndefined(): Done;
  toBeNaN(): Done;
  toThrow(expected?: Pattern | Class | Error | AsymmetricMatcher): Done;
  toThrowError: this["toThrow"];
}

/** Stands for any of several values inside an expected one. */
export interface AsymmetricMatcher {
  asymmetricMatch(value: unknown): boolean;
}

/** The asymmetric matchers that `expect.not` has too. */
export interface InvertibleMatchers {
  arrayContaining(items: readonly unknown[]): AsymmetricMatcher;
  /** An array whose every item matches. */
  arrayOf(item: unknown): AsymmetricMatcher;
  closeTo(expected: number, digits?: number): AsymmetricMatcher;
  objectContaining(part: object): AsymmetricMatcher;
  stringContaining(part: string): AsymmetricMatcher;
  stringMatching(pattern: Pattern): AsymmetricMatcher;
}

// Without this, a declaration file exports its private names too.
export {};
