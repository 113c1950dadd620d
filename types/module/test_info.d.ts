/** What a test, a step and a fixture are told about their run. */

export interface Annotation {
  type: string;
  description?: string;
}

export interface Attachment {
  body?: string | Uint8Array;
  /** A file in the workspace. */
  path?: string;
  contentType?: string;
}

export interface WorkerInfo {
  readonly workerIndex: number;
  readonly parallelIndex: number;
  /** tabspec has no projects, so the name is empty. */
  readonly project: { name: string };
}

export interface TestInfo extends WorkerInfo {
  readonly title: string;
  /** The file, the groups and the title. */
  readonly titlePath: string[];
  readonly testId: string;
  readonly tags: string[];
  readonly locks: string[];
  readonly fn: unknown;
  readonly file: string;
  readonly line: number;
  /** 0 on the first attempt. */
  readonly retry: number;
  readonly repeatEachIndex: number;
  readonly annotations: Annotation[];
  /** How the test has gone so far. */
  readonly status: "passed" | "failed" | "timedOut" | "skipped";
  readonly expectedStatus: "passed" | "failed" | "skipped";
  /** In milliseconds, like `duration`. */
  readonly timeout: number;
  readonly duration: number;
  readonly errors: { message: string }[];
  readonly error: { message: string } | undefined;
  readonly outputDir: string;
  outputPath(...parts: string[]): string;
  /** Adds a text or an image to the test's displays. */
  attach(name: string, attachment?: Attachment): Promise<void>;
  setTimeout(ms: number): void;
  skip(condition?: boolean, description?: string): void;
  fixme(condition?: boolean, description?: string): void;
  fail(condition?: boolean, description?: string): void;
  slow(condition?: boolean, description?: string): void;
}

export interface TestStepInfo {
  readonly titlePath: string[];
  readonly annotations: Annotation[];
  skip(condition?: boolean, description?: string): void;
  attach: TestInfo["attach"];
}
