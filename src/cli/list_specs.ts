import { UsageError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { Gates } from "../evidence/gates.ts";
import { inert, inertLine, outputTo } from "../report/terminal.ts";
import type { SpecSource } from "../runner/find_specs.ts";
import { declaredFacts } from "../runner/plan/job.ts";
import { planRun } from "../runner/plan/mod.ts";
import { ModulePool } from "../runner/plan/module_pool.ts";
import { redactorFor } from "../config/redaction.ts";
import type { Settings } from "../config/settings.ts";
import { holdBundler } from "../bundle/mod.ts";

/** `run --list`: the ids on standard output, one a line or as JSON. @returns The exit code. */
export async function listSpecs(sources: SpecSource[], settings: Settings, signal: AbortSignal): Promise<number> {
  const [reporter, ...others] = settings.reporters;
  const isJson = reporter === "json" && !others.length;
  await using _bundler = holdBundler();
  await using pool = new ModulePool(settings, new Gates(), signal);
  const specs = (await planRun(sources, pool)).jobs.flat().sort((a, b) => a.id < b.id ? -1 : 1);
  if (signal.aborted) throw new UsageError("Cannot list the specs: it was interrupted");

  const redactor = redactorFor(settings);
  const text = isJson
    ? `${JSON.stringify({ specs: specs.map((spec) => ({ id: spec.id, ...declaredFacts(spec) })) }, null, 1)}\n`
    : specs.map(({ id }) => `${inertLine(id)}\n`).join("");
  outputTo(Deno.stdout).write(redactor.prose(text));
  const broken = specs.filter(({ failure }) => failure);
  const lines = [
    ...broken.map(({ id, failure }) => `${id} did not load: ${failure!.message}`),
    plural(specs.length, "spec"),
  ];
  outputTo(Deno.stderr).write(`${inert(redactor.prose(lines.join("\n")))}\n`);
  return broken.length ? 1 : 0;
}
