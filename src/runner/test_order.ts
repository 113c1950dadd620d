/** What a module's process is told of the test that it is to run. */
import { identify } from "../base/digest.ts";
import type { TestOrder } from "../protocol/messages.ts";
import type { PlannedSpec } from "./plan/job.ts";
import type { TestProcess } from "../spec/module_process.ts";
import type { Settings } from "../config/settings.ts";

/** A spec's place among the others of its job. */
export interface Turn {
  /** Absent for a script. */
  process: TestProcess | undefined;
  retry: number;
  /** What the same process will run next. */
  next: PlannedSpec | undefined;
  worker: number;
}

export function testOrder(
  { id, source, test, repeat, suite }: PlannedSpec,
  { process, retry, next, worker }: Turn,
  { timeout }: Settings,
  browserVersion: string | undefined,
): TestOrder {
  const title = test!.titles.join(" > ");
  const words = [...title.replace(/[^\p{L}\p{N}]+/gu, "-")].slice(0, 50).join("");
  return {
    type: "test",
    ...{ suite, browserVersion },
    id,
    title,
    nextTitle: next?.test?.titles.join(" > "),
    file: source.id,
    line: test!.line,
    timeoutMs: timeout,
    retry,
    repeatEachIndex: repeat - 1,
    workerIndex: process!.index,
    parallelIndex: worker,
    outputDir: `test-results/${words}-${identify(new TextEncoder().encode(id)).digest.slice(-6)}${
      retry ? `-retry${retry}` : ""
    }`,
  };
}
