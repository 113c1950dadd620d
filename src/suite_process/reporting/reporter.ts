/** What a reporter is, and what a built-in one is given. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UsageError } from "../../base/errors.ts";
import type { RunStatus, TestError } from "../../protocol/suite_events.ts";
import type { FullConfig, Suite, TestCase, TestResult, TestStep } from "./model.ts";
import type { Environment, Screen } from "./screen.ts";

export interface FullResult {
  status: RunStatus;
  startTime: Date;
  duration: number;
  /** Ours alone. */
  runFolder?: string;
}

/** The arguments of each hook, for a reporter whose `version()` is "v2". */
export interface Hooks {
  onConfigure: [config: FullConfig];
  preprocess: [parameters: { config: FullConfig; suite: Suite; testRun: object }];
  onBegin: [suite: Suite];
  onTestBegin: [test: TestCase, result: TestResult];
  onStdOut: [text: string, test?: TestCase, result?: TestResult];
  onStdErr: [text: string, test?: TestCase, result?: TestResult];
  onStepBegin: [test: TestCase, result: TestResult, step: TestStep];
  onStepEnd: [test: TestCase, result: TestResult, step: TestStep];
  onTestEnd: [test: TestCase, result: TestResult];
  onError: [error: TestError];
  onEnd: [result: FullResult];
  onExit: [];
}

export type Reporter = { [Name in keyof Hooks]?: (...args: Hooks[Name]) => unknown } & {
  /** Taken to be true if it is left out. */
  printsToStdio?(): boolean;
};

export interface Surroundings {
  config: FullConfig;
  configDir: string;
  isListing: boolean;
  env: Environment;
  screen: Screen;
}

/** A built-in reporter's options. What it has not read once it is made, it does not honour. */
export class Options {
  readonly #read = new Set<string>();

  constructor(readonly reporter: string, private given: Record<string, unknown>, private around: Surroundings) {}

  /** The reporter's own variable, such as PLAYWRIGHT_JUNIT_SUITE_ID for "SUITE_ID". */
  variable(suffix: string): string | undefined {
    return this.around.env[`PLAYWRIGHT_${this.reporter.toUpperCase()}_${suffix}`] || undefined;
  }

  /** The variable outranks the option. */
  flag(name: string, suffix = variableFor(name)): boolean {
    const option = this.#option(name, "boolean");
    const variable = this.variable(suffix);
    return variable ? !/^(0|false)$/.test(variable) : option === true;
  }

  /** A variable is relative to the working folder, and an option to the config's. */
  path(name: string): string | undefined {
    const option = this.#option(name, "string");
    const variable = this.variable(variableFor(name));
    return variable ? resolve(variable) : option ? resolve(this.around.configDir, String(option)) : undefined;
  }

  /** Where a report goes: a file, or else standard output. */
  destination(): { file?: string; write(report: string): void } {
    const name = this.variable("OUTPUT_NAME");
    const file = this.path("outputFile") ??
      (name && resolve(this.variable("OUTPUT_DIR") ?? this.around.configDir, name));
    if (!file) return { write: (report) => this.around.screen.line(report) };
    return {
      file,
      write(report) {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, `${report}\n`);
      },
    };
  }

  refuseUnread(): void {
    const name = Object.keys(this.given).find((name) => !this.#read.has(name) && this.given[name] !== undefined);
    if (name === undefined) return;
    throw new UsageError(`Cannot use the reporter "${this.reporter}": its option "${name}" is not supported`, {
      next: `Remove it. The reporter takes ${[...this.#read].join(", ") || "no options"}`,
    });
  }

  #option(name: string, type: "boolean" | "string"): unknown {
    this.#read.add(name);
    const value = this.given[name] ?? undefined;
    const actual: string = typeof value;
    if (value === undefined || actual === type) return value;
    throw new UsageError(`Cannot use the reporter "${this.reporter}": its option "${name}" is not a ${type}`, {
      next: `Give it a ${type}, or remove it`,
    });
  }
}

function variableFor(option: string): string {
  return option.replace(/[A-Z]/g, "_$&").toUpperCase();
}
