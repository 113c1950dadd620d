/** What `tabspec test` tells its reporters, as plain JSON. Moments are milliseconds since the epoch. */

export interface Location {
  /** Absolute. */
  file: string;
  line: number;
  column: number;
}

export interface Annotation {
  type: string;
  description?: string;
  location?: Location;
}

export type TestStatus = "passed" | "failed" | "timedOut" | "skipped" | "interrupted";

export type RunStatus = "passed" | "failed" | "timedout" | "interrupted";

export interface TestError {
  /** Starts with the error's name, as in `Error: no stock`. */
  message?: string;
  stack?: string;
  /** If left out, the first frame of `stack` that is outside `node_modules`. */
  location?: Location;
  /** If left out, it is read from the file of `location`. */
  snippet?: string;
  /** What was thrown, if that was not an `Error`. */
  value?: string;
  cause?: TestError;
}

export interface PlannedTest {
  id: string;
  /** Into the config's `projects`. */
  projectIndex: number;
  /** Absolute. It is the test file, which `location` is not if a helper declares the test. */
  file: string;
  /** The describe blocks, outermost first. A title may be empty. */
  suites: { title: string; location: Location }[];
  title: string;
  location: Location;
  /** Each with its `@`, and with those in titles and those of describe blocks. */
  tags: string[];
  annotations: Annotation[];
  expectedStatus: TestStatus;
  timeout: number;
  retries: number;
  repeatEachIndex: number;
}

export interface ReportedAttachment {
  name: string;
  contentType: string;
  /** Absolute. */
  path?: string;
  base64?: string;
}

export interface ReportedStep {
  title: string;
  /** Playwright's: `test.step`, `test.attach`, `expect`, `pw:api`, `hook` or `fixture`. */
  category: string;
  startedAt: number;
  durationMs: number;
  location?: Location;
  error?: TestError;
  annotations?: Annotation[];
  /** Indexes into the result's. */
  attachments?: number[];
  steps: ReportedStep[];
}

/** Starts an attempt. A test that never ran gets one too, with a `workerIndex` of -1, which ends as "skipped". */
export interface TestBegin {
  type: "testBegin";
  id: string;
  retry: number;
  workerIndex: number;
  parallelIndex: number;
  startedAt: number;
}

export interface TestEnd {
  type: "testEnd";
  id: string;
  status: TestStatus;
  expectedStatus: TestStatus;
  timeout: number;
  durationMs: number;
  errors: TestError[];
  /** All of them, the planned ones included. */
  annotations: Annotation[];
  attachments: ReportedAttachment[];
  steps: ReportedStep[];
  /** The result of an earlier run was reused. */
  cached?: boolean;
}

export type SuiteEvent =
  /** `tests` are in the order of declaration. */
  | { type: "begin"; startedAt: number; tests: PlannedTest[] }
  | TestBegin
  | { type: "output"; id?: string; stream: "stdout" | "stderr"; text: string }
  | TestEnd
  /** An error outside any test. It may come before "begin", or without one. */
  | { type: "error"; error: TestError }
  | { type: "end"; status: RunStatus; durationMs: number; runFolder?: string };
