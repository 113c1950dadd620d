/** What the host must know of a file's tests under one project, before any of them runs. */
import { messageOf } from "../../base/errors.ts";
import type { ListedTest, Listing } from "../../protocol/suite.ts";
import { overridePool, type Pool } from "../../sandbox/child/playwright/fixtures.ts";
import { parameterNames } from "../../sandbox/child/playwright/parameter_names.ts";
import {
  describeTests,
  inherited,
  type Suite,
  suitesOf,
  type Test,
  testsOf,
} from "../../sandbox/child/playwright/suite.ts";
import { locationOf } from "../loading/stacks.ts";
import { browserChoiceIn, LACKING_OPTIONS, poolFor } from "../options.ts";
import { traceModesIn } from "../trace_modes.ts";
import type { TeamSuite } from "../team_suite.ts";

type Refuse = (site: Error, reason: string) => void;

/** As the test will have it. */
function finalPool(test: Test, base: Pool, warn: Refuse): Pool {
  return suitesOf(test).flatMap(({ uses }) => uses).reduce((pool, { fixtures, site }) => {
    for (const name of Object.keys(fixtures)) if (!pool.has(name)) warn(site, `"${name}" is no option of this test`);
    return overridePool(pool, base, fixtures, site, true);
  }, base);
}

function checkFixtures(test: Test, pool: Pool, refuse: Refuse): void {
  for (const { body, site } of [test, ...suitesOf(test).flatMap(({ hooks }) => hooks)]) {
    try {
      const unknown = parameterNames(body).find((name) => !pool.has(name));
      if (unknown) refuse(site, `there is no fixture "${unknown}"`);
    } catch (error) {
      refuse(site, messageOf(error).split("\n")[0]!);
    }
  }
}

function checkOptions(test: Test, pool: Pool, refuse: Refuse): void {
  for (const [name, usual] of Object.entries(LACKING_OPTIONS)) {
    const { source, site } = pool.get(name)!;
    if ((source ?? usual) !== usual) {
      refuse(locationOf(site) ? site : test.site, `tabspec does not have the option "${name}"`);
    }
  }
}

/** Tests whose worker fixtures were declared in the same places can share them. */
function workerKeyOf(pool: Pool): string {
  const lasting = [...pool.values()].filter(({ scope }) => scope === "worker");
  return lasting.map(({ name, site }) => `${name} ${Object.values(locationOf(site) ?? {}).join(":")}`).sort().join();
}

export function describeFile(
  { config, opening }: TeamSuite,
  { file, root, projectIndex }: { file: string; root: Suite; projectIndex: number },
  { refusals, warnings }: Listing,
): (ListedTest & { pool: Pool })[] {
  const project = config.projects[projectIndex]!;
  const placeOf = (site: Error) => locationOf(site) ?? { file, line: 0, column: 0 };
  const refuse: Refuse = (site, reason) => refusals.push({ ...placeOf(site), reason });
  const warn: Refuse = (site, reason) => warnings.push({ ...placeOf(site), reason });
  const declared = describeTests(root, project.fullyParallel);
  return testsOf(root).map((test, i) => {
    const pool = finalPool(test, poolFor(test.pool, project, opening.engine), warn);
    const { annotations, tags, retries } = declared[i]!;
    const has = (...types: string[]) => annotations.some(({ type }) => types.includes(type));
    checkFixtures(test, pool, warn);
    if (!has("skip", "fixme")) checkOptions(test, pool, refuse);
    return {
      ...{ projectIndex, file, title: test.title, location: placeOf(test.site), annotations, pool },
      suites: suitesOf(test).slice(1).map(({ title, site }) => ({ title, location: placeOf(site) })),
      tags: [...config.tags, ...tags],
      expectedStatus: has("skip", "fixme") ? "skipped" : has("fail") ? "failed" : "passed",
      timeout: inherited(test, "timeout") ?? project.timeout,
      retries: retries ?? project.retries,
      declared: declared[i]!,
      workerKey: workerKeyOf(pool),
      browser: browserChoiceIn(pool),
      traceModes: traceModesIn(pool, (reason) => warn(test.site, reason)),
      isWanted: false,
    };
  });
}
