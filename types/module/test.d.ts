/** The `test` function. */
import type { Expect } from "../expect/expect.d.ts";
import type { OneOrMany } from "../values.d.ts";
import type { BuiltInFixtures, BuiltInWorkerFixtures } from "./built_in_fixtures.d.ts";
import type { Fixtures, Overrides, UntypedFixtures } from "./fixtures.d.ts";
import type { Annotation, TestInfo, TestStepInfo } from "./test_info.d.ts";

export interface TestDetails {
  tag?: OneOrMany<`@${string}`>;
  annotation?: OneOrMany<Annotation>;
  /** No two tests with the same lock run at a time. */
  lock?: OneOrMany<string>;
}

/** It must name the fixtures that it needs by destructuring: `({ page }) => …`. */
export type TestBody<Given> = (fixtures: Given, info: TestInfo) => unknown;

interface Declare<Body> {
  (title: string, body: Body): void;
  (title: string, details: TestDetails, body: Body): void;
}

interface Mark<Given> {
  /** Marks the running test, or else the group, if `condition` holds or is left out. */
  (condition?: boolean, description?: string): void;
  /** Marks each test of the group for whose fixtures `condition` holds. */
  (condition: (fixtures: Given) => boolean | Promise<boolean>, description?: string): void;
}

interface Hook<Given> {
  (body: TestBody<Given>): void;
  (title: string, body: TestBody<Given>): void;
}

interface Group extends Declare<() => void> {
  (body: () => void): void;
}

interface Describe extends Group {
  only: Group;
  skip: Group;
  fixme: Group;
  /** After a failure its other tests are skipped, and a retry starts from the first. */
  serial: Group & { only: Group };
  parallel: Group & { only: Group };
  configure(options: { mode?: "default" | "parallel" | "serial"; retries?: number; timeout?: number }): void;
}

interface StepOptions {
  location?: { file: string; line: number; column: number };
  timeout?: number;
  box?: boolean;
}

interface Step {
  <Result>(title: string, body: (step: TestStepInfo) => Result, options?: StepOptions): Promise<Awaited<Result>>;
  skip(title: string, body: (step: TestStepInfo) => unknown, options?: StepOptions): Promise<void>;
}

/** `Each` are the fixtures that are set up for each test, and `Shared` those for each process. */
export interface TestType<Each = BuiltInFixtures, Shared = BuiltInWorkerFixtures>
  extends Declare<TestBody<Each & Shared>> {
  only: Declare<TestBody<Each & Shared>>;
  skip: Declare<TestBody<Each & Shared>> & Mark<Each & Shared>;
  /** Skips a test that is to be mended. */
  fixme: Declare<TestBody<Each & Shared>> & Mark<Each & Shared>;
  /** The test passes only if it fails. */
  fail: Declare<TestBody<Each & Shared>> & Mark<Each & Shared> & { only: Declare<TestBody<Each & Shared>> };
  /** Triples the time limit. */
  slow: Mark<Each & Shared>;
  describe: Describe;
  /** It has no tab, since each test has its own. */
  beforeAll: Hook<Omit<Each, "tab" | "page" | "context"> & Shared>;
  afterAll: this["beforeAll"];
  beforeEach: Hook<Each & Shared>;
  afterEach: Hook<Each & Shared>;
  /** Records the calls that its body makes under a title. */
  step: Step;
  /** Fails the running test, also from a listener or a route. */
  abort(message?: string): never;
  /** Sets the limit of the running test, or else of the group's tests. 0 means none. */
  setTimeout(ms: number): void;
  /** Sets options and replaces fixtures for the file or the group. */
  use(overrides: Overrides<Each, Shared>): void;
  /** Gives a `test` with more fixtures: `test.extend<{ cart: Cart }>({ cart: async ({ page }, use) => … })`. */
  extend<MoreEach = unknown, MoreShared = unknown>(
    fixtures: NoInfer<Fixtures<MoreEach, MoreShared, Each, Shared>>,
  ): TestType<Each & MoreEach, Shared & MoreShared>;
  extend<Names extends string>(
    fixtures: UntypedFixtures<Names, Each & Shared>,
  ): TestType<Each & Record<Exclude<Names, keyof (Each & Shared)>, unknown>, Shared>;
  /** The running test's. */
  info(): TestInfo;
  expect: Expect;
}

/** The one `test` that has the fixtures of all of `Tests`. */
export type MergedTests<Tests, Each = BuiltInFixtures, Shared = BuiltInWorkerFixtures> = Tests extends
  [TestType<infer MoreEach, infer MoreShared>, ...infer Rest] ? MergedTests<Rest, Each & MoreEach, Shared & MoreShared>
  : TestType<Each, Shared>;

// Without this, a declaration file exports its private names too.
export {};
