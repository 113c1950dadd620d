import { plural } from "../base/text.ts";
import { Workspace } from "../base/workspace.ts";
import { type Config, loadConfig } from "../config/config.ts";
import { resolveSettings, type Settings, withAbsolutePaths } from "../config/settings.ts";
import { inertLine, outputTo, say } from "../report/terminal.ts";
import type { SuiteOptions } from "../suite/options.ts";
import { EXIT_USAGE } from "./exit_codes.ts";
import { parseFlags } from "./flags.ts";
import { EXIT_FOR_STATUS, watchForInterrupt } from "./interrupt.ts";
import { toConfig } from "./setting_flags.ts";
import { OUR_FLAGS, overridesOf, PLAYWRIGHT_FLAGS, spellOut } from "./test_flags.ts";

export const COMMAND = {
  usage: "test [filters…] [flags]",
  summary:
    "Runs a Playwright suite as playwright test would, from its playwright.config. Its code has your own rights.\n" +
    "A filter is a regular expression for paths, and may end in :line.",
  example: "tabspec test cart.spec.ts:12 --project chromium",
  flags: { ...PLAYWRIGHT_FLAGS, ...OUR_FLAGS },
};

/** What `tabspec.json` has for `run` alone, since the suite's own config decides it. */
const OF_RUN = [
  "site",
  "siteMounts",
  "baseUrl",
  "webServer",
  "viewport",
  "permissions",
  "snapshotDir",
  "screenshotDir",
  "screenshotTolerance",
  "ignoreHTTPSErrors",
];

/** As under Playwright, paths are from the working folder. */
async function ourSettings(flags: Config): Promise<Settings> {
  const cwd = Deno.cwd();
  const { root, config } = await loadConfig(cwd);
  const shared = Object.fromEntries(
    Object.entries(withAbsolutePaths(config, root)).filter(([key]) => !OF_RUN.includes(key)),
  );
  return { ...resolveSettings(cwd, shared, flags, cwd), workspace: new Workspace(cwd, {}, true) };
}

async function check(options: SuiteOptions): Promise<number> {
  const { findings, testCount } = await (await import("../suite/check.ts")).checkSuite(options);
  const verdict = `${plural(testCount, "test")}: ${
    findings.length ? plural(findings.length, "finding") : "nothing would be refused"
  }`;
  outputTo(Deno.stdout).write([...findings.map(inertLine), verdict].join("\n") + "\n");
  return findings.length ? EXIT_USAGE : 0;
}

export async function main(given: string[]): Promise<number> {
  const { args, afterProject } = spellOut(given);
  const { flags, positionals } = parseFlags(COMMAND, args);
  const options: SuiteOptions = {
    settings: await ourSettings(
      toConfig(Object.fromEntries(Object.entries(flags).filter(([name]) => name in OUR_FLAGS))),
    ),
    ...{
      config: flags.config,
      overrides: overridesOf(flags),
      filters: positionals,
      argv: ["node", "tabspec", "test", ...given],
    },
    ...{ projects: flags.project ?? [], projectsOrFilters: afterProject, withoutDependencies: !!flags["no-deps"] },
    ...{
      grep: flags.grep,
      grepInvert: flags["grep-invert"],
      onlyChanged: flags["only-changed"],
      lastFailed: flags["last-failed"],
    },
    ...{ passWithNoTests: flags["pass-with-no-tests"], signal: watchForInterrupt(), say },
  };
  if (flags.check) return await check(options);
  const { listSuite, runSuite } = await import("../suite/mod.ts");
  const status = await (flags.list ? listSuite : runSuite)(options);
  return EXIT_FOR_STATUS[status === "timedout" ? "failed" : status];
}
