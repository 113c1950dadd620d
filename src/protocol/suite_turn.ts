/** What a worker of a team's suite is told of a test, beyond what any module's process is. */

/** Work that is no test, and is given a browser like one. */
export type SuiteTask = "globalSetup" | "globalTeardown" | "endWorker";

export interface SuiteTurn {
  /** Into the config's projects. */
  project: number;
  /** Absolute. */
  file: string;
  /** What reporters and `testInfo` know it by. */
  testId: string;
  task?: SuiteTask;
}
