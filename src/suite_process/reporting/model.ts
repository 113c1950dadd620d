/** The objects of Playwright's reporter API. */
import type { Buffer } from "node:buffer";
import { relative } from "node:path";
import type {
  Annotation,
  Location,
  PlannedTest,
  ReportedStep,
  TestError,
  TestStatus,
} from "../../protocol/suite_events.ts";

type Patterns = string | RegExp | (string | RegExp)[];

/** What the built-in reporters read of Playwright's `FullProject`. */
export interface FullProject {
  name: string;
  metadata: object;
  outputDir: string;
  repeatEach: number;
  retries: number;
  testDir: string;
  testIgnore: Patterns;
  testMatch: Patterns;
  timeout: number;
}

/** What the built-in reporters read of Playwright's `FullConfig`. Other reporters get the whole object. */
export interface FullConfig {
  rootDir: string;
  projects: FullProject[];
  reporter: readonly (readonly [name: string, options?: unknown])[];
  workers: number;
  metadata?: { actualWorkers?: number };
  quiet?: boolean;
  reportSlowTests?: { max: number; threshold: number } | null;
  shard?: { current: number; total: number } | null;
  tags?: string[];
}

export interface Attachment {
  name: string;
  contentType: string;
  path?: string;
  body?: Buffer;
}

export interface TestResult {
  retry: number;
  workerIndex: number;
  parallelIndex: number;
  startTime: Date;
  /** -1 until it has ended. */
  duration: number;
  status: TestStatus;
  error?: TestError;
  errors: TestError[];
  annotations: Annotation[];
  attachments: Attachment[];
  stdout: string[];
  stderr: string[];
  steps: TestStep[];
  /** Ours alone. */
  cached?: boolean;
}

export class Suite {
  suites: Suite[] = [];
  tests: TestCase[] = [];
  readonly #entries: (Suite | TestCase)[] = [];
  readonly #project?: FullProject;

  constructor(
    readonly type: "root" | "project" | "file" | "describe",
    public title: string,
    readonly parent?: Suite,
    readonly location?: Location,
    project?: FullProject,
  ) {
    this.#project = project ?? parent?.project();
    parent?.add(this);
  }

  add(entry: Suite | TestCase): void {
    this.#entries.push(entry);
    if (entry.type === "test") this.tests.push(entry);
    else this.suites.push(entry);
  }

  entries(): (Suite | TestCase)[] {
    return [...this.#entries];
  }

  allTests(): TestCase[] {
    return this.#entries.flatMap((entry) => entry.type === "test" ? entry : entry.allTests());
  }

  project(): FullProject | undefined {
    return this.#project;
  }

  titlePath(): string[] {
    const above = this.parent?.titlePath() ?? [];
    return this.type === "describe" && !this.title ? above : [...above, this.title];
  }
}

export class TestCase {
  readonly type = "test";
  readonly results: TestResult[] = [];
  id: string;
  title: string;
  location: Location;
  tags: string[];
  annotations: Annotation[];
  expectedStatus: TestStatus;
  timeout: number;
  retries: number;
  repeatEachIndex: number;

  constructor(planned: PlannedTest, readonly parent: Suite) {
    this.id = planned.id;
    this.title = planned.title;
    this.location = planned.location;
    this.tags = planned.tags;
    this.annotations = planned.annotations;
    this.expectedStatus = planned.expectedStatus;
    this.timeout = planned.timeout;
    this.retries = planned.retries;
    this.repeatEachIndex = planned.repeatEachIndex;
    parent.add(this);
  }

  titlePath(): string[] {
    return [...this.parent.titlePath(), this.title];
  }

  outcome(): "skipped" | "expected" | "unexpected" | "flaky" {
    const statuses = this.results.map(({ status }) => status);
    const verdicts = statuses.filter((status) => status !== "skipped" && status !== "interrupted");
    if (!verdicts.length) return "skipped";
    if (verdicts.every((status) => status === this.expectedStatus)) return "expected";
    return statuses.includes(this.expectedStatus) ? "flaky" : "unexpected";
  }

  ok(): boolean {
    return this.outcome() !== "unexpected";
  }
}

/** It starts as a step that has not ended. */
export class TestStep {
  title: string;
  category: string;
  location?: Location;
  startTime: Date;
  duration = -1;
  error?: TestError;
  annotations: Annotation[] = [];
  attachments: Attachment[] = [];
  steps: TestStep[] = [];

  constructor(reported: ReportedStep, readonly parent?: TestStep) {
    this.title = reported.title;
    this.category = reported.category;
    this.location = reported.location;
    this.startTime = new Date(reported.startedAt);
  }

  titlePath(): string[] {
    return [...this.parent?.titlePath() ?? [], this.title];
  }
}

/** The root suite. Each repetition of a file is a suite of its own, as in Playwright. */
export function suiteOf(config: FullConfig, tests: PlannedTest[]): Suite {
  const root = new Suite("root", "");
  const known = new Map<string, Suite>();
  const once = (key: unknown[], make: () => Suite) => {
    const text = JSON.stringify(key);
    if (!known.has(text)) known.set(text, make());
    return known.get(text)!;
  };
  for (const test of tests) {
    const { projectIndex, file, repeatEachIndex } = test;
    const project = config.projects[projectIndex];
    if (!project) throw new Error(`Cannot report "${test.title}": the config has no project ${projectIndex}`);
    const ofProject = once([projectIndex], () => new Suite("project", project.name, root, undefined, project));
    const key: unknown[] = [projectIndex, file, repeatEachIndex];
    let parent = once(
      key,
      () => new Suite("file", relative(config.rootDir, file), ofProject, { file, line: 0, column: 0 }),
    );
    for (const { title, location } of test.suites) {
      key.push(title, location.file, location.line, location.column);
      parent = once(key, () => new Suite("describe", title, parent, location));
    }
    new TestCase(test, parent);
  }
  return root;
}

export function wasInterrupted(test: TestCase): boolean {
  return test.results.some(({ status }) => status === "interrupted");
}

/** Whether any attempt went wrong. */
export function hadTrouble(test: TestCase): boolean {
  return !test.ok() || test.outcome() === "flaky" || wasInterrupted(test);
}
