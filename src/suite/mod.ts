/** `tabspec test`: a team's Playwright suite, from its config to its reports. */
import { UsageError } from "../base/errors.ts";
import { MiB } from "../base/limits.ts";
import { noteLatestRun } from "../evidence/latest_run.ts";
import { statusOfRun } from "../evidence/record.ts";
import { RunFolder } from "../evidence/run_folder.ts";
import { pruneRuns } from "../evidence/runs_store.ts";
import type { Listing } from "../protocol/suite.ts";
import type { RunStatus } from "../protocol/suite_events.ts";
import { runRecordOf } from "../runner/run_record.ts";
import { WebServers } from "../runner/web_server/mod.ts";
import { Backends, checkEngines } from "./browsers.ts";
import { writeLastRun } from "./last_run.ts";
import { OpenedSuite } from "./opened_suite.ts";
import type { SuiteOptions } from "./options.ts";
import { clearFolder, reportFolders, writeReports } from "./outputs.ts";
import { planSuite, type SuitePlan, type SuiteSpec, toPlannedTest } from "./plan.ts";
import { withNeeds } from "./projects.ts";
import { describeRefusals, refuseAny } from "./refusals.ts";
import { serving } from "./servers.ts";
import { SuiteRun } from "./suite_run.ts";
import { ReadVariables } from "./variables.ts";

/** Undefined if a file did not load, which reporters are then told. @throws {UsageError} */
async function plan(suite: OpenedSuite, check: (listing: Listing) => void): Promise<SuitePlan | undefined> {
  const { settings: { workspace }, say, passWithNoTests, onlyChanged } = suite.options;
  const listing = await suite.list();
  for (const error of listing.errors) suite.report({ type: "error", error });
  if (listing.errors.length) return undefined;
  for (const line of describeRefusals(listing.warnings, workspace)) say(`Warning: ${line}`);
  check(listing);
  const planned = planSuite(suite, listing);
  if (planned.jobs.length || passWithNoTests || onlyChanged !== undefined || (planned.shard && listing.tests.length)) {
    return planned;
  }
  throw new UsageError("No tests found", {
    next:
      "Check the filters, which are regular expressions for paths, and the config's testDir and testMatch. Or pass --pass-with-no-tests",
  });
}

export async function listSuite(options: SuiteOptions): Promise<RunStatus> {
  await using suite = await OpenedSuite.open(options);
  await suite.openReporters(true);
  const planned = await plan(suite, () => {});
  suite.report({ type: "begin", startedAt: Date.now(), tests: planned?.jobs.flat().map(toPlannedTest) ?? [] });
  suite.report({ type: "end", status: planned ? "passed" : "failed", durationMs: 0 });
  return await suite.main.ask("closeReporters");
}

/** From the global setup to the last test. Undefined if none could begin. */
async function runTests(
  suite: OpenedSuite,
  run: SuiteRun,
  projects: number[],
  startedAt: Date,
): Promise<SuitePlan | undefined> {
  const { facts, options: { settings, say } } = suite;
  const first = projects[0] ?? 0;
  if (facts.hasGlobalSetup && !await run.runTask("globalSetup", first, facts.projects[first]!.browser)) {
    return undefined;
  }
  await using servers = new WebServers(say);
  await servers.ensure(serving(suite, projects.flatMap((index) => facts.projects[index]!.webServer)), run.parts.signal);
  if (!settings.cache) run.prepareWorker();
  const planned = await plan(suite, ({ tests, refusals }) => {
    refuseAny(refusals, settings.workspace);
    const running = tests.filter(({ expectedStatus }) => expectedStatus !== "skipped");
    checkEngines(
      running.map(({ projectIndex, browser }) => ({ ...browser, project: facts.projects[projectIndex]! })),
      facts.projects,
      settings,
    );
  });
  if (!planned) return undefined;
  const workers = Math.min(facts.workers, planned.jobs.length);
  suite.report({ type: "begin", startedAt: +startedAt, tests: planned.jobs.flat().map(toPlannedTest) }, workers);
  await run.runJobs(planned.jobs, workers);
  return planned;
}

/** @throws {UsageError} @throws {EnvironmentError} */
export async function runSuite(options: SuiteOptions): Promise<RunStatus> {
  const { settings, say, withoutDependencies } = options;
  const { root } = settings.workspace;
  const startedAt = new Date();
  await using suite = await OpenedSuite.open(options);
  const { facts } = suite;
  const projects = withoutDependencies ? suite.projects : withNeeds(suite.projects, facts.projects);
  checkEngines(
    projects.map((index) => ({ ...facts.projects[index]!.browser, project: facts.projects[index]! })),
    facts.projects,
    settings,
  );
  reportFolders(suite);
  const overdue = facts.globalTimeout ? AbortSignal.timeout(facts.globalTimeout) : new AbortController().signal;
  const signal = AbortSignal.any([options.signal, overdue]);

  await using backends = new Backends();
  const variables = settings.cache ? await ReadVariables.open(root) : undefined;
  using folder = await RunFolder.create(settings.out);
  await using run = new SuiteRun({ suite, backends, folder, variables, signal });
  const [first] = projects.map((index) => run.settingsFor(index, facts.projects[index]!.browser));
  // The browser starts while the servers do. A failure is heard of when a test asks again.
  if (first && settings.speculate && !settings.cache) {
    backends.of(first).then((backend) => backend.version()).catch(() => {});
  }
  await using servers = new WebServers(say);
  let planned: SuitePlan | undefined;
  try {
    await suite.openReporters(false);
    for (const path of new Set(projects.map((index) => facts.projects[index]!.outputDir))) {
      await clearFolder(suite, path);
    }
    await servers.ensure(serving(suite, facts.webServer), signal);
    planned = await runTests(suite, run, projects, startedAt).finally(async () => {
      const index = projects[0] ?? 0;
      if (facts.hasGlobalSetup || facts.hasGlobalTeardown) {
        await run.runTask("globalTeardown", index, facts.projects[index]!.browser);
      }
    });
  } catch (error) {
    if (!signal.aborted) throw (await folder.abandon(), error);
  }

  const specs = [...run.records.values()].sort((a, b) => a.id < b.id ? -1 : 1);
  const hasRecord = specs.length > 0 || !!planned?.shard;
  if (hasRecord) {
    const browser = await run.browserVersion();
    await folder.finish(runRecordOf(specs, { driver: settings.driver, startedAt, browser, shard: planned?.shard }));
    await variables?.save();
    if (!settings.isOutDefault) await noteLatestRun(root, folder.path);
  } else await folder.abandon();

  if (overdue.aborted) {
    suite.report({
      type: "error",
      error: { message: `Timed out: the run has had its globalTimeout of ${facts.globalTimeout} ms` },
    });
  }
  const isWell = planned && statusOfRun(specs) === "passed" &&
    !(facts.failOnFlakyTests && specs.some(({ flaky }) => flaky));
  const status = overdue.aborted ? "timedout" : signal.aborted ? "interrupted" : isWell ? "passed" : "failed";
  const isWrong = ({ id }: SuiteSpec) =>
    run.leftOut.has(id) || !["passed", "skipped"].includes(run.records.get(id)?.status ?? "");
  await writeLastRun(suite, status, planned?.jobs.flat().filter(isWrong).map(({ suite }) => suite.testId) ?? []);
  const page = hasRecord && await writeReports(suite, folder.path);
  suite.report({
    type: "end",
    status,
    durationMs: Date.now() - +startedAt,
    runFolder: hasRecord ? folder.path : undefined,
  });
  const reported = await suite.main.ask("closeReporters");
  if (page) say(`The HTML report is at ${settings.workspace.nameOf(page)}`);
  if (settings.isOutDefault) await pruneRuns(root, { count: settings.keepRuns, bytes: settings.runsLimit * MiB });
  return reported;
}
