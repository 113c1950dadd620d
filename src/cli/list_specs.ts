import { UsageError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { Gates } from "../evidence/gates.ts";
import { inert, inertLine, outputTo } from "../report/terminal.ts";
import type { SpecSource } from "../runner/find_specs.ts";
import type { Forecast } from "../runner/forecast.ts";
import { declaredFacts } from "../runner/plan/job.ts";
import { planRun } from "../runner/plan/mod.ts";
import { ModulePool } from "../runner/plan/module_pool.ts";
import { redactorFor } from "../config/redaction.ts";
import type { Settings } from "../config/settings.ts";
import { holdBundler } from "../bundle/holding.ts";

function lineFor(id: string, forecast: Forecast | undefined): string {
  const why = forecast?.cacheNote ? `\n    ${inertLine(forecast.cacheNote)}` : "";
  return `${inertLine(id)}${forecast?.cached ? " (cached)" : why}\n`;
}

/**
 * `run --list`: the ids on standard output, one a line or as JSON.
 *
 * @param tellsReuse Whether to say of each spec that it would be reused, or why not.
 * @returns The exit code.
 */
export async function listSpecs(
  sources: SpecSource[],
  settings: Settings,
  signal: AbortSignal,
  tellsReuse: boolean,
): Promise<number> {
  const [reporter, ...others] = settings.reporters;
  const isJson = reporter === "json" && !others.length;
  await using _bundler = holdBundler();
  await using pool = new ModulePool(settings, new Gates(), signal);
  const { jobs } = await planRun(sources, pool);
  const specs = jobs.flat().sort((a, b) => a.id < b.id ? -1 : 1);
  const forecasts = tellsReuse
    ? await (await import("../runner/forecast.ts")).forecast(jobs, pool, settings, signal)
    : undefined;
  if (signal.aborted) throw new UsageError("Cannot list the specs: it was interrupted");

  const redactor = redactorFor(settings);
  const listed = specs.map((spec) => ({ id: spec.id, ...declaredFacts(spec), ...forecasts?.get(spec.id) }));
  const text = isJson
    ? `${JSON.stringify({ specs: listed }, null, 1)}
`
    : specs.map(({ id }) => lineFor(id, forecasts?.get(id))).join("");
  const count = (cached: boolean) => listed.filter((spec) => spec.cached === cached).length;
  outputTo(Deno.stdout).write(redactor.prose(text));
  const broken = specs.filter(({ failure }) => failure);
  const lines = [
    ...broken.map(({ id, failure }) => `${id} did not load: ${failure!.message}`),
    plural(specs.length, "spec") + (forecasts ? `: ${count(false)} would run, ${count(true)} would be reused` : ""),
  ];
  outputTo(Deno.stderr).write(`${inert(redactor.prose(lines.join("\n")))}\n`);
  return broken.length ? 1 : 0;
}
