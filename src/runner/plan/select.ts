/** Narrows the specs that were found to those that were asked for. */
import { isInCi } from "../../base/ci.ts";
import { UsageError } from "../../base/errors.ts";
import { plural, quote } from "../../base/text.ts";
import { isAmong, readLastFailed } from "../last_run.ts";
import type { Settings } from "../../config/settings.ts";
import type { PlannedSpec } from "./job.ts";

/** Playwright joins titles with spaces, so its patterns work too. */
function matches(pattern: string, { id, source, test }: PlannedSpec): boolean {
  const texts = [id, ...test ? [[source.id, ...test.titles, ...test.tags].join(" ")] : []];
  return texts.some((text) => new RegExp(pattern).test(text));
}

/** A file that did not load always stays: it might hold what is wanted. */
function narrow(
  specs: PlannedSpec[],
  isWanted: (spec: PlannedSpec) => boolean,
  refusal: () => UsageError,
): PlannedSpec[] {
  const kept = specs.filter((spec) => spec.failure || isWanted(spec));
  if (kept.length) return kept;
  throw refusal();
}

function byLines(all: PlannedSpec[]): PlannedSpec[] {
  for (const [id, specs] of Map.groupBy(all, ({ source }) => source.id)) {
    const unmatched = specs[0]!.source.lines?.find((line) => specs.every(({ test }) => test && test.line !== line));
    if (unmatched === undefined) continue;
    throw new UsageError(`No specs found at ${id}:${unmatched}: no test is declared on that line`, {
      next: "tabspec run --list shows the lines",
    });
  }
  return all.filter(({ source, test }) => !source.lines || !test || source.lines.includes(test.line!));
}

function byOnly(specs: PlannedSpec[], all: PlannedSpec[]): PlannedSpec[] {
  const only = all.find(({ test }) => test?.isOnly);
  if (only && isInCi()) {
    throw new UsageError(
      `Cannot run ${only.source.id}:${only.test!.line} while CI is set: test.only would leave the other specs out`,
      {
        next: "Remove .only, or choose specs with --grep",
      },
    );
  }
  return specs.some(({ test }) => test?.isOnly) ? specs.filter(({ test, failure }) => test?.isOnly || failure) : specs;
}

/** @throws {UsageError} If none is left. */
export async function select(
  all: PlannedSpec[],
  { grep, grepInvert, lastFailed, workspace }: Settings,
): Promise<PlannedSpec[]> {
  const next = `It is a regular expression, tested against tags and against ids such as ${all[0]!.id}`;
  const count = plural(all.length, "spec");
  let specs = byLines(all);
  if (grep) {
    specs = narrow(
      specs,
      (spec) => matches(grep, spec),
      () => new UsageError(`No specs found: --grep ${quote(grep)} matches none of ${count}`, { next }),
    );
  }
  if (grepInvert) {
    specs = narrow(
      specs,
      (spec) => !matches(grepInvert, spec),
      () => new UsageError(`No specs found: --grep-invert ${quote(grepInvert)} leaves none`, { next }),
    );
  }
  if (lastFailed) {
    const failed = await readLastFailed(workspace.root);
    // A serial group runs whole, since its later tests need the earlier.
    const unitOf = ({ source, test }: PlannedSpec) => `${source.id} ${test?.unit}`;
    const units = new Set(specs.filter((spec) => isAmong(failed, spec)).map(unitOf));
    specs = narrow(
      specs,
      (spec) => units.has(unitOf(spec)),
      () =>
        new UsageError("No specs found: none of these failed when it last ran", { next: "Leave out --last-failed" }),
    );
  }
  return byOnly(specs, all);
}
