import assert from "node:assert/strict";
import { runSpecs } from "../support/cli.ts";
import { assertExit, assertPassed } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { html } from "../support/routes.ts";
import { reserveDeadOrigin, startServer } from "../support/server.ts";
import { gapFor, GAPS } from "./gaps.ts";
import { judge } from "./judge.ts";
import { selectTargets } from "./targets.ts";

/**
 * One behaviour. In its strings, `{{here}}` is the case's own URL path, `{{other}}` the same on a second site, and
 * `{{down}}` an origin that refuses connections.
 */
export interface Case {
  name: string;
  /** The body of the page at `here`, or a handler. A body also has `log`, an empty array, and `clicks`, the ids clicked. */
  page?: unknown;
  /** More bodies or handlers, by path below `here`, on both sites. A function makes them anew for each target. */
  routes?: unknown;
  /** Workspace files. A group shares one workspace. */
  files?: unknown;
  /**
   * A function is sent as source, so it sees only its scope: the script's globals and those of `specSource`. It starts
   * with `page` open. A string is the whole file, for cases about lines and syntax.
   */
  spec: unknown;
  /** The title of its one test, if `spec` is a module. */
  test?: string;
  /** A spec that must pass, and runs first if the group is serial. */
  before?: unknown;
  /** A pattern (see `assertLike`) for what the spec returns. */
  value?: unknown;
  /** A pattern for the message that the spec fails with. */
  fails?: unknown;
  /** Further assertions, given the spec's record and the run. */
  check?: unknown;
}

/** Long, so that a loaded machine passes, and so that a call that fails "at once" stands out. */
const ACTION_TIMEOUT = 12_000;

/** A `check` that no failed call waited for its time to run out. */
export function failedAtOnce(spec) {
  const slow = spec.steps.filter((step) => step.error && step.durationMs > ACTION_TIMEOUT / 2);
  assert.deepEqual(slow, []);
}

export function fixture(name) {
  return Deno.readTextFileSync(new URL(`../../fixtures/conformance/${name}`, import.meta.url));
}

const PAGE_HEAD = fixture("head.html");

function specSource(spec, opensPage) {
  if (typeof spec === "string") return spec;
  return `const here = "{{here}}", other = "{{other}}", down = "{{down}}";
const clicks = () => tab.evaluate("clicks"), log = () => tab.evaluate("log");
async function failure(call) {
  try { await (typeof call === "function" ? call() : call); } catch (error) { return error.message; }
  throw new Error("This call should have failed");
}
const began = Date.now();
${opensPage ? "await tab.goto(here);" : ""}
// Only for calls that are meant to run out of time. A machine that was slow to load the page gets longer for a first look.
const soon = { timeout: Math.min(Math.max(600, 3 * (Date.now() - began)), ${ACTION_TIMEOUT / 3}) };
// For several such actions at once, which take turns.
const queued = { timeout: 3 * soon.timeout };
const run = ${spec};
return await run({ tab, page, browser, read, display, wait, params, here, other, down, soon, queued, clicks, log, failure });
`;
}

/** Puts a case's pages on the servers and its specs in the project. Gives the ids of those specs. */
function install(testCase, slug, { project, site, otherSite, down }) {
  const places = { here: `/${slug}/`, other: `${otherSite.origin}/${slug}/`, down: down.origin };
  const expand = (text) => text.replace(/\{\{(here|other|down)\}\}/g, (_, name) => places[name]);
  const routes = typeof testCase.routes === "function" ? testCase.routes() : testCase.routes;
  const hasPage = testCase.page !== undefined;
  for (const [path, route] of Object.entries({ ...hasPage && { "": testCase.page }, ...routes })) {
    const handler = typeof route === "string" ? html(PAGE_HEAD + expand(route)) : route;
    site.routes[places.here + path] = otherSite.routes[places.here + path] = handler;
  }
  const ids = { before: `specs/${slug}/before.spec.ts`, main: `specs/${slug}/case.spec.ts` };
  project.write({
    ...testCase.files,
    ...testCase.before && { [ids.before]: expand(specSource(testCase.before, hasPage)) },
    [ids.main]: expand(specSource(testCase.spec, hasPage)),
  });
  return testCase.test ? { ...ids, main: `${ids.main} > ${testCase.test}` } : ids;
}

/** A spec that also differs between two runs of one kind, as one that returns a time does, proves nothing. */
async function assertSame(run, runAgain, runOther) {
  const outcomesOf = ({ record }) => record.specs.map(({ status, digests }) => JSON.stringify([status, digests]));
  const [{ specs }, ours, theirs] = [run.record, outcomesOf(run), outcomesOf(await runOther())];
  let differing = [...specs.keys()].filter((i) => ours[i] !== theirs[i]);
  const reset = specs.filter(({ isolation }) => isolation?.tab === "reset");
  console.log(`${specs.length} specs, ${reset.length} on a reset tab, ${differing.length} differing`);
  for (const [first, repeat] of [[theirs, runOther], [ours, runAgain], [theirs, runOther]]) {
    const again = differing.length ? outcomesOf(await repeat()) : first;
    differing = differing.filter((i) => first[i] === again[i]);
  }
  assert.deepEqual(differing.map((i) => specs[i].id), []);
}

/**
 * Registers a group: one test and one run of the command for each target, with a step for each case.
 *
 * @param group The name of the calling file, without `_test.ts`.
 * @param options `serial` runs the specs one at a time, in order.
 */
export function conformance(group: string, cases: Case[], { serial = false } = {}) {
  const titles = cases.map(({ name }) => `${group} > ${name}`);
  assert.equal(new Set(titles).size, titles.length, `Two cases of ${group} have one name`);
  const stray = GAPS.filter((gap) => gap.case.startsWith(`${group} > `) && !titles.includes(gap.case));
  assert.deepEqual(stray, [], "These known gaps name no case");

  for (const target of selectTargets()) {
    Deno.test(`${group} [${target.name}]`, async (t) => {
      await using site = startServer();
      await using otherSite = startServer({}, "localhost");
      using down = await reserveDeadOrigin();
      using projects = new DisposableStack();
      const setUp = () => {
        const config = { baseUrl: site.origin, actionTimeout: ACTION_TIMEOUT, params: { colour: "teal" } };
        const project = projects.use(createProject({ "tabspec.json": config }));
        const ids = cases.map((testCase, index) =>
          install(testCase, `${group}-${String(index).padStart(2, "0")}`, { project, site, otherSite, down })
        );
        return { project, ids };
      };
      const { project, ids } = setUp();
      await using host = await target.setUp?.(project);
      const { serialGroups = [] } = target;
      const workers = serial || serialGroups === "all" || serialGroups.includes(group) ? "1" : "3";
      const run = await runSpecs(project, ["--workers", workers, ...target.args, ...host?.args ?? []]);

      for (const [index, testCase] of cases.entries()) {
        const gap = gapFor(target, titles[index]);
        await t.step(
          gap ? `${testCase.name} (${gap.mayPass ? "possible" : "known"} gap: ${gap.reason})` : testCase.name,
          async () => {
            if (testCase.before && !gap) assertPassed(run.spec(ids[index].before));
            await judge(testCase, run.spec(ids[index].main), { run: { ...run, project, target }, gap });
          },
        );
      }
      assertExit(run, run.record.specs.every(({ status }) => status === "passed") ? 0 : 1);
      const runWith = (flags) => () => runSpecs(setUp().project, ["--workers", workers, ...flags]);
      if (target.sameWith) await assertSame(run, runWith(target.args), runWith(target.sameWith));
    });
  }
}
