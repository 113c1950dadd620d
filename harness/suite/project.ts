import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findBrowser } from "../../src/install/find_browser.ts";
import { cli } from "../support/cli.ts";
import { createProject, link } from "../support/project.ts";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));

export const IMPORT = 'import { expect, test } from "@playwright/test";';

/** A project that has Playwright installed, as a team's has. @param fixture A folder of fixtures/ to start from. */
export function suiteProject(files, fixture) {
  const project = createProject({ "package.json": {}, "node_modules": link(`${ROOT}node_modules`), ...files });
  if (fixture) cpSync(`${ROOT}fixtures/${fixture}`, project.root, { recursive: true });
  return project;
}

export async function envFor(more) {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return { PORT: `${listener.addr.port}`, BROWSER: (await findBrowser({ headed: false })).path, ...more };
}

export function underPlaywright(project, args, env) {
  const wrap = () => ["node", `${ROOT}node_modules/@playwright/test/cli.js`, "test", ...args];
  return cli(project, [], { env, wrap });
}

function* verdictsIn({ title, suites = [], specs = [] }, titles = []) {
  for (const spec of specs) {
    for (const { projectName, status, results } of spec.tests) {
      const failure = results.at(-1)?.status === "timedOut" ? "timedOut" : "fails";
      const name = [projectName, ...titles, title, spec.title].filter(Boolean).join(" > ");
      yield [name, { expected: "passed", unexpected: failure }[status] ?? status, results.at(-1)?.error?.message];
    }
  }
  for (const suite of suites) yield* verdictsIn(suite, [...titles, title]);
}

/** From the json reporter's output: each test's name, verdict and last error. */
export function verdictsOf(json) {
  return [...verdictsIn(JSON.parse(json))].sort();
}

/** Runs `tabspec test` with the json reporter. `verdicts` is by the test's name. */
export async function testSuite(project, args = [], env = {}) {
  Deno.writeTextFileSync(`${project.tmp}/report.json`, "{}");
  const options = { env: { PLAYWRIGHT_JSON_OUTPUT_FILE: `${project.tmp}/report.json`, ...env } };
  const result = await cli(project, ["test", "--reporter=list,json", ...args], options);
  const all = verdictsOf(Deno.readTextFileSync(`${project.tmp}/report.json`));
  return { ...result, verdicts: Object.fromEntries(all), names: all.map(([name]) => name) };
}
