/** One run of one test of a team's suite: all of `testInfo`, and what reporters are told. */
import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { basename, dirname, extname, join, relative } from "node:path";
import process from "node:process";
import { lookup } from "mrmime";
import type { TestOutcome } from "../../protocol/suite.ts";
import type { ReportedStep } from "../../protocol/suite_events.ts";
import { finishAbandonedCalls } from "../../sandbox/child/call_tracking.ts";
import { expectState } from "../../sandbox/child/expect/state.ts";
import { findUnfinished } from "../../sandbox/child/expect/unfinished.ts";
import type { Pool } from "../../sandbox/child/playwright/fixtures.ts";
import { type Test, titlesOf } from "../../sandbox/child/playwright/suite.ts";
import {
  type Attachment,
  type BegunStep,
  RunningTest,
  type StepOptions,
  type TestOrder,
} from "../../sandbox/child/playwright/test_info.ts";
import { unwatched } from "../evidence.ts";
import { locationOf, toTestError } from "../loading/stacks.ts";
import { poolFor } from "../options.ts";
import type { TeamSuite } from "../team_suite.ts";
import { takeLastScreenshots } from "./last_screenshots.ts";
import { outputDirOf, type SnapshotKind, Snapshots, toFileName } from "./paths.ts";

interface Attached extends Attachment {
  name: string;
  contentType: string;
}

/** Libraries attach data of kinds of their own, for their reporters alone. */
const SHOWN_TYPES = /^(image\/|text\/|application\/json)/;

export class TeamTestRun extends RunningTest {
  override readonly workerOutlivesFile: boolean;
  readonly snapshots: Snapshots;
  readonly outputDir: string;
  readonly attachments: Attached[] = [];
  readonly #steps: ReportedStep[] = [];
  readonly #openSteps: ReportedStep[] = [];

  constructor(
    readonly suite: TeamSuite,
    test: Test,
    order: TestOrder,
    readonly onEnd: (outcome: Omit<TestOutcome, "hasLastingFixtures">) => void,
  ) {
    super(test, order, (path) => fs.promises.readFile(path));
    const { project, file, task } = order.suite!;
    const place = {
      project: suite.config.projects[project]!,
      configDir: suite.opening.configDir,
      file,
      titles: titlesOf(test),
    };
    this.workerOutlivesFile = task !== "endWorker";
    this.snapshots = new Snapshots(place, () => (this.info as { snapshotSuffix: string }).snapshotSuffix);
    this.outputDir = outputDirOf(place, order.retry, order.repeatEachIndex);
  }

  override basePool(): Pool {
    const { test, order, snapshots, suite } = this;
    return order.suite!.task ? test.pool : poolFor(test.pool, snapshots.place.project, suite.opening.engine);
  }

  outputPath(...parts: string[]): string {
    const path = join(this.outputDir, ...parts);
    if (relative(this.outputDir, path).startsWith("..")) {
      throw new Error(`Cannot call outputPath: ${join(...parts)} leads out of the test's folder`);
    }
    unwatched(() => fs.mkdirSync(this.outputDir, { recursive: true }));
    return path;
  }

  /** A file is copied, since the test may remove it. */
  #keep(name: string, path: string): string {
    const hash = createHash("sha1").update(path).digest("hex");
    const copy = this.outputPath("attachments", `${toFileName(name)}-${hash}${extname(path)}`);
    unwatched(() => (fs.mkdirSync(dirname(copy), { recursive: true }), fs.copyFileSync(path, copy)));
    return copy;
  }

  override async attach(
    name: string,
    { body, path, contentType }: Attachment = {},
    step = this.#openSteps.at(-1),
  ): Promise<void> {
    if (body !== undefined && path !== undefined) throw new TypeError("Cannot attach both a body and a path");
    contentType ??= typeof body === "string"
      ? "text/plain"
      : path && lookup(basename(path)) || "application/octet-stream";
    const content = path === undefined ? { body: Buffer.from(body ?? "") } : { path: this.#keep(name, path) };
    const attachments = [this.attachments.push({ name, contentType, ...content }) - 1];
    const told = {
      title: `Attach "${name}"`,
      category: "test.attach",
      startedAt: Date.now(),
      durationMs: 0,
      attachments,
      steps: [],
    };
    (step?.steps ?? this.#steps).push(told);
    if (SHOWN_TYPES.test(contentType)) {
      await super.attach(name, { body: content.body ?? unwatched(() => fs.readFileSync(content.path!)), contentType });
    }
  }

  override beginStep(title: string, site: Error, { location = locationOf(site) }: StepOptions): BegunStep {
    const annotations: BegunStep["members"]["annotations"] = [];
    const step: ReportedStep = {
      title,
      category: "test.step",
      startedAt: Date.now(),
      durationMs: -1,
      location,
      annotations,
      steps: [],
    };
    (this.#openSteps.at(-1)?.steps ?? this.#steps).push(step);
    this.#openSteps.push(step);
    return {
      members: { annotations, attach: (name, given) => this.attach(name, given, step) },
      end: (error) => {
        this.#openSteps.splice(this.#openSteps.indexOf(step), 1);
        Object.assign(
          step,
          { durationMs: Date.now() - step.startedAt },
          error !== undefined && { error: toTestError(error) },
        );
      },
    };
  }

  override beforeTearDown(): Promise<void> {
    return this.order.suite!.task ? Promise.resolve() : takeLastScreenshots(this);
  }

  /** Playwright lets a test leave calls behind, so they are seen through, and count only if they fail. */
  override async checkLeftovers(): Promise<void> {
    await finishAbandonedCalls();
    const { unfinished } = expectState();
    const empty = findUnfinished(unfinished);
    unfinished.clear();
    if (empty) process.stderr.write(`Warning: ${toTestError(empty).stack!.replace(/^\w+: |\nNext: .*/g, "")}\n`);
  }

  protected override describeError(error: unknown): object {
    return toTestError(error);
  }

  protected override makeInfo(): object {
    const { suite: { config }, snapshots, test, order, outputDir, attachments } = this;
    const { project, file, titles } = snapshots.place;
    const { line, column } = locationOf(test.site) ?? {};
    return super.makeInfo({
      ...{ config, project, file, line, column, outputDir, attachments, testId: order.suite!.testId },
      titlePath: [relative(config.rootDir, file), ...titles],
      outputPath: (...parts: string[]) => this.outputPath(...parts),
      snapshotDir: join(project.snapshotDir, `${relative(project.testDir, file)}-snapshots`),
      snapshotSuffix: process.platform,
      snapshotPath(...args: (string | { kind: SnapshotKind })[]) {
        const { kind } = typeof args.at(-1) === "object"
          ? args.pop() as { kind: SnapshotKind }
          : { kind: "snapshot" as const };
        const unnamed = { ending: kind === "aria" ? ".aria.yml" : kind === "screenshot" ? ".png" : "" };
        return snapshots.pathOf(kind, args.length > 1 ? args as string[] : args[0] as string || unnamed, false);
      },
    });
  }

  override end(): void {
    super.end();
    const { status, expectedStatus, timeout, annotations, errors } = this;
    const failures = [...expectState().softErrors, ...errors];
    // The pictures of a comparison that failed.
    this.attachments.push(...failures.flatMap((error) => Object(error).matcherResult?.attachments ?? []));
    this.onEnd({
      ...{ status, expectedStatus, timeout, annotations, steps: this.#steps, outputDir: this.outputDir },
      errors: failures.map((error) => toTestError(error)),
      attachments: this.attachments.map(({ name, contentType, path, body }) => (
        { name, contentType, path, base64: body === undefined ? undefined : Buffer.from(body).toString("base64") }
      )),
    });
  }
}
