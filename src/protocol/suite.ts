/** What `tabspec test` and its Node processes say to each other, beside a module's messages. They have the user's rights. */
import type { TraceModes } from "./tracing.ts";
import type { Supplies } from "./expect.ts";
import type { DeclaredTest, ScriptFailure, Source } from "./messages.ts";
import type { PlannedTest, RunStatus, SuiteEvent, TestEnd, TestError } from "./suite_events.ts";

export type Environment = Record<string, string>;

/** The flags that win over the config. */
export interface Overrides {
  timeout?: number;
  retries?: number;
  repeatEach?: number;
  workers?: number | string;
  maxFailures?: number;
  globalTimeout?: number;
  fullyParallel?: boolean;
  forbidOnly?: boolean;
  failOnFlakyTests?: boolean;
  ignoreSnapshots?: boolean;
  quiet?: boolean;
  updateSnapshots?: string;
  outputDir?: string;
  tsconfig?: string;
  reporter?: [string][];
  shard?: { current: number; total: number };
  use: { headless?: boolean; trace?: string };
  /** Keys of the config that we do not know, and that the user knows to do nothing. */
  ignoredKeys: string[];
}

export interface Opening extends Omit<Source, "code"> {
  /** Absolute, like all paths here. */
  configFile: string | undefined;
  configDir: string;
  overrides: Overrides;
  /** The engine of the run's driver. */
  engine: string;
  /** For a project that has no Playwright installed. */
  devices: Record<string, object>;
  /** Where compiled files are kept. */
  cacheDir: string;
  matchers: Supplies["source"];
  /** Whether it must know all that test code reads. */
  keepsEvidence: boolean;
  argv: string[];
  version: string;
}

/** The options that decide which browser is started, and how. */
export interface BrowserChoice {
  browserName: string;
  headless: boolean;
  channel?: string;
  launchOptions: Record<string, unknown>;
}

export interface SuiteServer extends Record<string, unknown> {
  wait?: { stdout?: string; stderr?: string };
}

export interface ProjectFacts {
  name: string;
  dependencies: string[];
  teardown?: string;
  timeout: number;
  testDir: string;
  expectTimeout: number;
  retries: number;
  repeatEach: number;
  workers?: number;
  outputDir: string;
  baseURL?: string;
  /** As far as the config says. A test file may choose otherwise. */
  browser: BrowserChoice;
  webServer: SuiteServer[];
  runsByDefault: boolean;
}

export interface ConfigFacts {
  projects: ProjectFacts[];
  workers: number;
  maxFailures: number;
  globalTimeout: number;
  forbidOnly: boolean;
  failOnFlakyTests: boolean;
  preserveOutput: string;
  updateSnapshots: string;
  shard: { current: number; total: number } | null;
  rootDir: string;
  hasGlobalSetup: boolean;
  hasGlobalTeardown: boolean;
  /** Those of both. */
  globalFiles: string[];
  webServer: SuiteServer[];
  reporter: [string, Record<string, unknown>?][];
  /** What the config has that is not honoured, each with its place. */
  refusals: Refusal[];
  /** The environment as the config has left it. */
  env: Environment;
}

export interface Refusal {
  file: string;
  line?: number;
  reason: string;
}

export interface Selection {
  /** Into the config's projects. */
  projects: number[];
  /** Regular expressions for paths, each perhaps with `:line`. */
  filters: string[];
  grep?: string;
  grepInvert?: string;
  /** Only the files that are among these, or import one. */
  changed?: string[];
  withoutDependencies: boolean;
  /** The environment that files are loaded in. */
  env: Environment;
}

export interface ListedTest extends Omit<PlannedTest, "id" | "repeatEachIndex"> {
  declared: DeclaredTest;
  /** Tests with one key can share a worker. */
  workerKey: string;
  traceModes?: TraceModes;
  browser: BrowserChoice;
  /** It was asked for, and is not only there because another project depends on it. */
  isWanted: boolean;
}

export interface Listing {
  tests: ListedTest[];
  /** By test file, it and the user's own files that it or the config imports. */
  imports: Record<string, string[]>;
  errors: TestError[];
  refusals: Refusal[];
  /** What is likely a mistake, but need not keep the other tests from running. */
  warnings: Refusal[];
}

export interface TestOutcome extends Omit<TestEnd, "type" | "id" | "durationMs" | "cached"> {
  /** A worker fixture has yet to be torn down. */
  hasLastingFixtures: boolean;
  outputDir: string;
  /** After a task. */
  env?: Environment;
}

export interface SuiteQuestions {
  open(opening: Opening): ConfigFacts;
  list(selection: Selection): Listing;
  load(file: string): void;
  openReporters(isListing: boolean): void;
  closeReporters(): RunStatus;
}

export type ToSuite =
  | { type: "ask"; id: number; what: keyof SuiteQuestions; given: unknown }
  | { type: "report"; event: SuiteEvent; workers?: number };

export type FromSuite =
  | { type: "answer"; id: number; value?: unknown; error?: ScriptFailure }
  | { type: "stdio"; stream: "stdout" | "stderr"; text: string }
  | { type: "outcome"; outcome: TestOutcome };

/** The descriptors on which a suite's process reads and writes, so that the standard ones are the user's. */
export const SUITE_INPUT = 3;
export const SUITE_OUTPUT = 4;
/** "worker" for a worker. */
export const ROLE_VARIABLE = "TABSPEC_SUITE_ROLE";
/** Among the variables that were read, it stands for the list of all names. */
export const ALL_VARIABLES = "=names";
