/** What `test.extend` and `test.use` take. */
import type { TestInfo, WorkerInfo } from "./test_info.d.ts";

/** Sets a value up, hands it to `use`, and tears it down once that returns. */
export type TestFixture<Value, Given> = (given: Given, use: (value: Value) => Promise<void>, info: TestInfo) => unknown;

/** The same, once for each process. */
export type WorkerFixture<Value, Given> = (
  given: Given,
  use: (value: Value) => Promise<void>,
  info: WorkerInfo,
) => unknown;

/** A function would be taken for the set-up, so it cannot be given as a plain value. */
type Plain<Value> = unknown extends Value ? string | number | boolean | object | null | undefined
  : Exclude<Value, (...args: never[]) => unknown>;
type ForTest<Value, Given> = TestFixture<Value, Given> | Plain<Value>;
type ForWorker<Value, Given> = WorkerFixture<Value, Given> | Plain<Value>;

interface FixtureOptions {
  /** Sets it up for every test, asked for or not. */
  auto?: boolean;
  /** Marks it as a value for `test.use`. */
  option?: boolean;
  box?: boolean;
  title?: string;
}

type TestEntry<Value, Given> = ForTest<Value, Given> | [ForTest<Value, Given>, FixtureOptions & { scope?: "test" }];
type WorkerEntry<Value, Given> = [ForWorker<Value, Given>, FixtureOptions & { scope: "worker" }];

/** Replacements for fixtures that a `test` already has. */
export type Overrides<Each, Shared, Given = Each & Shared, SharedGiven = Shared> =
  & { [Name in keyof Each]?: TestEntry<Each[Name], Given> }
  & { [Name in keyof Shared]?: ForWorker<Shared[Name], SharedGiven> | WorkerEntry<Shared[Name], SharedGiven> };

/** Definitions of the fixtures `Each`, for each test, and `Shared`, for each process, on top of the base's. */
export type Fixtures<Each, Shared = unknown, BaseEach = unknown, BaseShared = unknown> =
  & {
    [Name in Exclude<keyof Each, keyof (BaseEach & BaseShared)>]?: TestEntry<
      Each[Name],
      Each & Shared & BaseEach & BaseShared
    >;
  }
  & { [Name in Exclude<keyof Shared, keyof (BaseEach & BaseShared)>]?: WorkerEntry<Shared[Name], Shared & BaseShared> }
  & Overrides<BaseEach, BaseShared, Each & Shared & BaseEach & BaseShared, Shared & BaseShared>;

/** Definitions without type arguments: their names are known, and their values are `unknown`. */
export type UntypedFixtures<Names extends string, Base> = {
  [Name in Names]:
    | ForTest<Name extends keyof Base ? Base[Name] : unknown, Base & Record<string, unknown>>
    | [ForTest<unknown, Base & Record<string, unknown>>, FixtureOptions & { scope?: "test" | "worker" }];
};

// Without this, a declaration file exports its private names too.
export {};
