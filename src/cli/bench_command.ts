import { EnvironmentError, messageOf, UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { compare } from "../bench/baseline.ts";
import { drawChart } from "../bench/chart.ts";
import { lineUp } from "../bench/lineup.ts";
import { builtInOperations } from "../bench/operations.ts";
import { servePages } from "../bench/pages.ts";
import type { BenchRequest } from "../bench/request.ts";
import type { BenchResult } from "../bench/result.ts";
import { Session } from "../bench/session.ts";
import { type SpecContext, specOperations } from "../bench/spec_operations.ts";
import { formatResult } from "../bench/table.ts";
import { outputTo, painterFor, say } from "../report/terminal.ts";
import { loadConfig } from "../config/config.ts";
import { findSpecs } from "../runner/find_specs.ts";
import { flagsFor, resolveSettings, withAbsolutePaths } from "../config/settings.ts";
import { keysWhere } from "../config/table.ts";
import { DEFAULT_DRIVER, driverOfSetting } from "../drivers/backends.ts";
import { WebServers } from "../runner/web_server/mod.ts";
import { holdBundler } from "../bundle/holding.ts";
import { parseRequest } from "./bench_flags.ts";
import { EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";

export { COMMAND } from "./bench_flags.ts";

/** For one sample of a built-in operation. Specs have their own limits. */
const SAMPLE_LIMIT_MS = 60_000;

async function settingsOf({ paths, config: flags }: BenchRequest): Promise<SpecContext["settingsFor"]> {
  const cwd = Deno.cwd();
  const { root, config: whole } = await loadConfig(cwd);
  // The built-in operations need no site, server or secret of the workspace.
  const forBrowsers: string[] = keysWhere(({ flag }) => flag?.commands.includes("bench")).filter(driverOfSetting);
  const config = Object.fromEntries(Object.entries(whole).filter(([key]) => paths.length || forBrowsers.includes(key)));
  // A host heeds the flags of another driver than its own.
  const ofAllDrivers = Object.entries(withAbsolutePaths(flags, cwd)).filter(([key]) => forBrowsers.includes(key));
  return (driver) => ({
    ...resolveSettings(root, config, flagsFor(driver, flags), cwd),
    ...Object.fromEntries(ofAllDrivers),
  });
}

async function measure(request: BenchRequest, signal: AbortSignal): Promise<BenchResult> {
  const { paths, samples, baseline } = request;
  const settingsFor = await settingsOf(request);
  await using owned = new AsyncDisposableStack();
  if (paths.length) owned.use(holdBundler());
  const { operations, leftOut } = paths.length
    ? await specOperations(await findSpecs(paths, settingsFor(DEFAULT_DRIVER), Deno.cwd()), {
      settingsFor,
      servers: owned.use(new WebServers(say)),
      signal,
    })
    : { operations: builtInOperations(request.operations, owned.use(servePages()).origin), leftOut: [] };

  const limitMs = paths.length ? undefined : SAMPLE_LIMIT_MS;
  const session = owned.use(new Session({ operations, samples, limitMs, signal, onProgress: say }));
  session.leftOut.push(...leftOut);
  await lineUp(session, request, settingsFor);
  await session.measure();

  const suspects = baseline ? compare(baseline, session.result()).regressions : [];
  if (suspects.length) {
    say("Measuring again what looks worse than the baseline");
    await session.measure((name, id) =>
      suspects.some(({ operation, backend }) => operation === name && backend === id)
    );
  }
  return session.result();
}

function write(path: string, text: string): void {
  try {
    Deno.writeTextFileSync(path, text);
  } catch (error) {
    throw new EnvironmentError(`Cannot write ${quote(path)}: ${messageOf(error)}`, { next: "Choose another file" });
  }
}

export async function main(args: string[]): Promise<number> {
  const request = parseRequest(args);
  const signal = watchForInterrupt();
  const result = await measure(request, signal).catch((error) => signal.aborted ? undefined : Promise.reject(error));
  if (!result || signal.aborted) return EXIT_INTERRUPTED;

  const comparison = request.baseline && compare(request.baseline, result);
  const json = `${JSON.stringify({ ...result, comparison }, null, 1)}\n`;
  const output = outputTo(request.isJson ? Deno.stderr : Deno.stdout);
  say("");
  output.write(formatResult(result, comparison, painterFor(output)));
  if (request.isJson) outputTo(Deno.stdout).write(json);
  if (request.save) write(request.save, json);
  if (request.chart) write(request.chart, drawChart(result));

  if (result.failures.length || comparison?.regressions.length) return 1;
  if (comparison?.compared !== 0) return 0;
  throw new UsageError("Cannot compare with the baseline: it has none of these operations on these backends", {
    next: "Choose the same as in the baseline, or make a new one with --save <file>",
  });
}
