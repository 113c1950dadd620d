/** What `diff` prints. */
import { plural } from "../base/text.ts";
import { differs, isOnlyNoise, type SpecDifference } from "../evidence/diff.ts";
import { contrast, describeStepDifference, type Extent, IN_FULL, isCut } from "./difference_text.ts";
import { describeNoise, excerpt, type Finding, findingsOf, summaryOf } from "./findings.ts";
import { indent, inertLine, type Paint } from "./terminal.ts";

const MAX_LISTED = 5;
const IN_SHORT: Extent = { context: 0, maxLines: 9 };

export interface DiffStyle {
  /** What to call the two runs. */
  names: [string, string];
  paint: Paint;
  /** Fold nothing. */
  all: boolean;
}

/** Changed verdicts first, and what did not change last. */
function rankOf(spec: SpecDifference): number {
  const { endings, step } = spec;
  if (!differs(spec)) return 5;
  if (isOnlyNoise(spec)) return 4;
  if (endings && !endings.isNoise) return endings.sides[0].outcome === "passed" ? 0 : 1;
  return step && !step.isNoise ? 2 : 3;
}

class DiffText {
  /** By title, the contents whose excerpt is already there. One changed script may reach every spec. */
  readonly #shown = new Map<string, Finding["texts"][]>();

  constructor(readonly style: DiffStyle) {}

  #finding({ title, texts }: Finding): string {
    const { paint, all } = this.style;
    if (!texts) return inertLine(title);
    const earlier = this.#shown.get(title) ?? [];
    if (earlier.some((each) => each![0] === texts[0] && each![1] === texts[1])) {
      return `${inertLine(title)} ${paint("dim", "(as above)")}`;
    }
    this.#shown.set(title, [...earlier, texts]);
    const lines = excerpt(texts, paint, all ? IN_FULL : IN_SHORT);
    return lines === undefined
      ? `${inertLine(title)} ${paint("dim", "(not text)")}`
      : `${inertLine(title)}\n${indent(lines, 2)}`;
  }

  #list(findings: Finding[], noun: string): string[] {
    const listed = this.style.all ? findings : findings.slice(0, MAX_LISTED);
    const rest = findings.length - listed.length;
    return [
      ...listed.map((finding) => this.#finding(finding)),
      ...rest ? [`… and ${plural(rest, `more ${noun}`)}`] : [],
    ];
  }

  spec(spec: SpecDifference): string {
    const { names, paint, all } = this.style;
    const heading = (mark: string, remark: string) => `  ${mark} ${inertLine(spec.id)} ${paint("dim", `(${remark})`)}`;
    if (!differs(spec)) return heading(paint("green", "✓"), "same");
    const { endings, responses, inputs, noise } = findingsOf(spec, names);
    const wholes = endings?.texts.map((text) => isCut(text) ? text : "");
    const details = [
      ...spec.step ? [describeStepDifference(spec.step, names, paint)] : [],
      ...endings ? [`${endings.title}\n${contrast(names, endings.texts, wholes!, paint)}`] : [],
      ...this.#list(responses, "response"),
      ...this.#list(inputs, "input"),
      ...all
        ? this.#list(noise, "response")
        : noise.length && !isOnlyNoise(spec)
        ? [paint("dim", describeNoise(spec))]
        : [],
    ];
    const mark = isOnlyNoise(spec) ? paint("yellow", "~") : paint("red", "✗");
    return [heading(mark, summaryOf(spec, names)), ...details.map((text) => indent(text, 6))].join("\n");
  }
}

export function describeDifferences(specs: SpecDifference[], style: DiffStyle): string {
  const text = new DiffText(style);
  const different = specs.filter(differs);
  const entries = (style.all ? specs : different).toSorted((a, b) => rankOf(a) - rankOf(b)).map((spec) =>
    text.spec(spec)
  );
  const noisy = different.filter(isOnlyNoise).length;
  const hasFolded = !style.all && different.some(({ responses }) => responses.some(({ isNoise }) => isNoise));
  return [
    ...entries.length ? [...entries, ""] : [],
    `${specs.length - different.length} the same, ${different.length} different${
      noisy ? ` (${noisy} only in what looks volatile)` : ""
    }`,
    ...hasFolded
      ? [style.paint("dim", "tabspec diff --all shows what was folded. tabspec stabilize proposes rules for it")]
      : [],
  ].join("\n");
}
