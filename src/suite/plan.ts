/** From a suite's listed tests to the jobs of one run. */
import { UsageError } from "../base/errors.ts";
import { memoize } from "../base/memoize.ts";
import type { RunRecord } from "../evidence/record.ts";
import type { ListedTest, Listing } from "../protocol/suite.ts";
import type { PlannedTest } from "../protocol/suite_events.ts";
import { groupBy, type LoadedFile, type PlannedSpec } from "../runner/plan/job.ts";
import { takeShard } from "../runner/plan/shard.ts";
import { testIdOf } from "./last_run.ts";
import type { OpenedSuite } from "./opened_suite.ts";
import { withNeeds } from "./projects.ts";
import { sourcesOf } from "./sources.ts";

export interface SuiteSpec extends PlannedSpec {
  listed: ListedTest;
  suite: NonNullable<PlannedSpec["suite"]>;
}

export type SuiteJob = SuiteSpec[];

export interface SuitePlan {
  /** By project, and then in the order of files and of declaration. */
  jobs: SuiteJob[];
  shard?: RunRecord["shard"];
}

export function toPlannedTest({ listed, suite, repeat }: SuiteSpec): PlannedTest {
  const { declared: _, workerKey: __, browser: ___, isWanted: ____, ...planned } = listed;
  return { ...planned, id: suite.testId, repeatEachIndex: repeat - 1 };
}

function specsOf(
  { options: { settings: { workspace } }, facts: { projects, rootDir } }: OpenedSuite,
  { tests, imports }: Listing,
): SuiteSpec[] {
  const read = memoize((path: string) => Deno.readFileSync(path));
  const load = memoize((file: string): LoadedFile => ({
    bytes: read(file),
    bundle: sourcesOf(imports[file]!, workspace, read),
  }));
  return groupBy(tests, ({ projectIndex, file }) => `${projectIndex} ${file}`).flatMap((ofFile) => {
    const { projectIndex, file, isWanted } = ofFile[0]!;
    const { name, repeatEach, testDir } = projects[projectIndex]!;
    const namesakes = projects.slice(0, projectIndex).filter((other) => other.name === name).length;
    const project = { id: `${name}${namesakes || ""}`, testDir };
    const label = project.id && ` [${project.id}]`;
    const source = { id: workspace.nameOf(file), load: () => Promise.resolve(read(file)) };
    return Array.from({ length: isWanted ? repeatEach : 1 }, (_, i) =>
      ofFile.map((listed): SuiteSpec => {
        const id = `${[source.id, ...listed.declared.titles].join(" > ")}${label}${i ? ` (repeat ${i + 1})` : ""}`;
        const testId = testIdOf({ project, rootDir, file, titles: listed.declared.titles, repeatEachIndex: i });
        const test = { ...listed.declared, line: listed.location.line };
        return {
          id,
          source,
          loaded: load(file),
          test,
          repeat: i + 1,
          listed,
          traceModes: listed.traceModes,
          suite: { project: projectIndex, file, testId },
        };
      })).flat();
  });
}

function workerKeyOf({ suite: { project }, repeat, listed: { workerKey, browser } }: SuiteSpec): string {
  return JSON.stringify([project, repeat, workerKey, browser]);
}

export function mayShareWorker(one: SuiteSpec, other: SuiteSpec): boolean {
  return workerKeyOf(one) === workerKeyOf(other);
}

/** Tests that run in order stay together, for as long as they can share a worker. */
function jobsOf(specs: SuiteSpec[]): SuiteJob[] {
  return groupBy(specs, (spec) => `${spec.suite.file} ${spec.test!.chain} ${workerKeyOf(spec)}`);
}

/** A serial group runs whole, since its later tests need the earlier. */
function lastFailedOf(specs: SuiteSpec[], failed: Set<string>): SuiteSpec[] {
  const unitOf = ({ suite: { project, file }, test }: SuiteSpec) => `${project} ${file} ${test!.unit}`;
  const units = new Set(specs.filter(({ suite }) => failed.has(suite.testId)).map(unitOf));
  return specs.filter((spec) => units.has(unitOf(spec)));
}

/** @throws {UsageError} */
export function planSuite(suite: OpenedSuite, listing: Listing): SuitePlan {
  const { facts: { projects, shard, forbidOnly }, options: { overrides }, lastFailed } = suite;
  const all = specsOf(suite, listing);
  const only = forbidOnly && all.find(({ test }) => test!.isOnly);
  if (only) {
    throw new UsageError(
      `Cannot run ${only.source.id}:${only.test!.line} with forbidOnly: .only would leave the other tests out`,
      {
        next: "Remove .only, or choose tests with --grep",
      },
    );
  }
  const asked = all.filter(({ listed }) => listed.isWanted);
  const wanted = jobsOf(lastFailed ? lastFailedOf(asked, lastFailed) : asked);
  const withNeeded = (jobs: SuiteJob[], suffix = "") => {
    const needed = withNeeds(jobs.map(([first]) => first!.suite.project), projects);
    const others = all.filter(({ listed }) => !listed.isWanted && needed.includes(listed.projectIndex));
    return [...jobsOf(others.map((spec) => ({ ...spec, id: spec.id + suffix }))), ...jobs].sort(([a], [b]) =>
      a!.suite.project - b!.suite.project
    );
  };
  if (!shard) return { jobs: withNeeded(wanted) };

  // Every shard runs the projects that its tests depend on, under ids of its own.
  const { current, total } = shard;
  const { jobs, record } = takeShard(wanted, `${current}/${total}`, new Map());
  const files = new Map(all.flatMap(({ loaded }) => loaded!.bundle.files).map((file) => [file.path, file]));
  const { timeout, retries, repeatEach } = overrides;
  const settings = JSON.parse(JSON.stringify({ timeout, retries, repeatEach }));
  return {
    jobs: withNeeded(jobs as SuiteJob[], ` (shard ${current})`),
    shard: { ...record, settings, code: { files: [...files.values()], isWhole: true } },
  };
}
