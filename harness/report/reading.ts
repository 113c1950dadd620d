/** Runs specs, writes their report, and has other specs read it from disk. */
import { pathToFileURL } from "node:url";
import { batch } from "../support/batch.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { HELPERS } from "./page_cases.ts";
import { PATIENCE } from "./recorded.ts";

/**
 * The report is named `report`.
 *
 * @param edit May change the run folder first.
 * @param others By name, more reports: each gives the flags that are added for its run.
 */
export async function readReport(t, { files, flags = [], edit, cases, others = {} }) {
  const readers = batch(
    Object.fromEntries(Object.entries(cases).map(([name, one]) => [name, { ...one, spec: HELPERS + one.spec }])),
  );
  using viewer = createProject(readers.files);
  {
    using project = createProject(files);
    for (const [name, more] of Object.entries({ report: [], ...others })) {
      assertExit(await cli(project, ["run", "--site", "site", "--out", name, ...flags, ...more, ...PATIENCE]), 1);
      if (name === "report") edit?.(project.path(name));
      assertExit(await cli(project, ["report", name, "--out", viewer.path(name)]), 0);
    }
  }
  await readers.report(t, await runSpecs(viewer, ["--param", `root=${pathToFileURL(viewer.root)}`, ...PATIENCE]));
}
