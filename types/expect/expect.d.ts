/** `expect`, and which matchers each subject has. */
import type { Located } from "../values.d.ts";
import type {
  ElementMatchers,
  FrameMatchers,
  FunctionMatchers,
  PageMatchers,
  ResponseMatchers,
  RetryOptions,
} from "./page_matchers.d.ts";
import type { AsymmetricMatcher, InvertibleMatchers, ValueMatchers } from "./value_matchers.d.ts";

export interface MatcherResult {
  pass: boolean;
  message?: string | (() => string);
  name?: string;
  expected?: unknown;
  actual?: unknown;
}

/** A custom matcher's `this`. */
export interface MatcherContext {
  isNot: boolean;
  promise: "" | "resolves" | "rejects";
  timeout: number;
  equals(a: unknown, b: unknown): boolean;
  /** Jest's helpers for messages. */
  utils: {
    matcherHint(name: string, received?: string, expected?: string, options?: object): string;
    printExpected(value: unknown): string;
    printReceived(value: unknown): string;
    printDiffOrStringify(a: unknown, b: unknown, aLabel: string, bLabel: string, expand: boolean): string;
    diff(a: unknown, b: unknown): string | null;
    stringify(value: unknown): string;
  };
}

type CustomMatcher = (
  this: MatcherContext,
  received: never,
  ...args: never[]
) => MatcherResult | Promise<MatcherResult>;
type ArgumentsOf<Matcher> = Matcher extends (received: never, ...args: infer Args) => unknown ? Args : never;

/** The custom matchers whose first parameter takes `Subject`. */
type CustomMatchers<Subject, Done, Custom> = {
  [Name in keyof Custom as Custom[Name] extends (received: Subject, ...args: never[]) => unknown ? Name : never]: (
    ...args: ArgumentsOf<Custom[Name]>
  ) => Custom[Name] extends (...args: never[]) => Promise<unknown> ? Promise<void> : Done;
};

type CustomAsymmetric<Custom> = { [Name in keyof Custom]: (...args: ArgumentsOf<Custom[Name]>) => AsymmetricMatcher };

/** An untyped subject has every matcher. */
type MatchersByKind<Subject> = 0 extends 1 & Subject
  ? ElementMatchers & PageMatchers & ResponseMatchers & FunctionMatchers
  : [Subject] extends [never] ? unknown
  : [Subject] extends [{ mainFrame: unknown }] ? PageMatchers
  : [Subject] extends [{ childFrames: unknown }] ? FrameMatchers
  : [Subject] extends [Located] ? ElementMatchers
  : [Subject] extends [{ ok(): boolean }] ? ResponseMatchers
  : [Subject] extends [() => unknown] ? FunctionMatchers
  : unknown;

type Negatable<Matchers> = Matchers & {
  /** Turns the matcher round. */
  not: Matchers;
};

type BaselineName = string | string[];
type SnapshotTolerance = { threshold?: number; maxDiffPixels?: number; maxDiffPixelRatio?: number };

interface SnapshotMatchers {
  /** Holds a text or a Buffer against a baseline file. A difference fails the spec at its end. */
  toMatchSnapshot(name: BaselineName, options?: SnapshotTolerance): void;
  toMatchSnapshot(options?: SnapshotTolerance & { name?: BaselineName }): void;
}

type Matchers<Subject, Done, Custom> = Negatable<
  ValueMatchers<Done> & SnapshotMatchers & MatchersByKind<NonNullable<Subject>> & CustomMatchers<Subject, Done, Custom>
>;

type Outcome<Subject> = Awaited<Subject extends () => infer Result ? Result : Subject>;

/** What `expect(subject)` gives. */
export type Assertions<Subject, Custom = unknown> = Matchers<Subject, void, Custom> & {
  /** Judges the value of a promise. */
  resolves: Matchers<Outcome<Subject>, Promise<void>, Custom>;
  /** Judges the error of a promise. */
  rejects: Matchers<Error, Promise<void>, Custom>;
};

interface ExpectFunction<Custom> extends InvertibleMatchers {
  /** `message` comes first in a failure. */
  <Subject>(subject: Subject, message?: string | { message?: string }): Assertions<Subject, Custom>;
  /** A failure lets the spec go on, and fails it at its end. */
  readonly soft: Expect<Custom>;
  /** Calls `produce` until its value matches. */
  poll<Value>(
    produce: () => Value,
    options?: string | RetryOptions & { message?: string },
  ): Negatable<ValueMatchers<Promise<void>> & CustomMatchers<Awaited<Value>, Promise<void>, Custom>>;
  /** Gives an `expect` with these defaults. */
  configure(defaults: { timeout?: number; soft?: boolean; message?: string }): Expect<Custom>;
  /** Empty, as in Playwright. */
  getState(): unknown;
  /** Gives an `expect` that also has these matchers. */
  extend<Added extends Record<string, CustomMatcher>>(matchers: Added): Expect<Custom & Added>;
  /** Any value of this class, or of the primitive type that it wraps. */
  any(kind: (abstract new (...args: never[]) => unknown) | typeof Symbol | typeof BigInt): AsymmetricMatcher;
  /** Any value but `null` and `undefined`. */
  anything(): AsymmetricMatcher;
  readonly not: InvertibleMatchers & CustomAsymmetric<Custom>;
}

/** `Custom` holds the matchers that `extend` has added. */
export type Expect<Custom = unknown> = ExpectFunction<Custom> & CustomAsymmetric<Custom>;

// Without this, a declaration file exports its private names too.
export {};
