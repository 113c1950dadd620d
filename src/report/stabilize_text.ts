/** What `stabilize` prints. */
import { clip, plural } from "../base/text.ts";
import type { Proposal, Unsettled } from "../evidence/stabilize/mod.ts";
import { inertLine, type Paint } from "./terminal.ts";

const SAMPLE_CHARS = 120;
const MAX_PER_SPEC = 3;

function sampleLines(samples: string[], paint: Paint): string[] {
  return samples.map((sample) => paint("dim", `      ${inertLine(clip(sample, SAMPLE_CHARS))}`));
}

export function describeProposals(proposals: Proposal[], paint: Paint): string[] {
  if (!proposals.length) return [];
  return [
    `${plural(proposals.length, "rule")} for "volatile", each with two of the values that it leaves out:`,
    ...proposals.flatMap((
      { rule, samples },
    ) => [`  ${inertLine(JSON.stringify(rule))}`, ...sampleLines(samples, paint)]),
    "",
  ];
}

export function describeUnsettled(unsettled: Unsettled[], paint: Paint): string[] {
  if (!unsettled.length) return [];
  const lines = [...Map.groupBy(unsettled, ({ spec }) => spec)].flatMap(([spec, all]) => {
    const distinct = [...Map.groupBy(all, ({ what }) => what).values()].map(([first]) => first!);
    return [
      `  ${paint("red", "✗")} ${inertLine(spec)}`,
      ...distinct.slice(0, MAX_PER_SPEC).flatMap(({ what, samples }) => [
        `    ${inertLine(clip(what, 2 * SAMPLE_CHARS))}`,
        ...sampleLines(samples, paint),
      ]),
      ...distinct.length > MAX_PER_SPEC ? [`    … and ${distinct.length - MAX_PER_SPEC} more`] : [],
    ];
  });
  return [
    "Not settled, since a rule for it could hide a real change:",
    ...lines,
    "Next: Start each run from the same data, have the spec wait for what it needs, or write a rule by hand",
    "",
  ];
}
