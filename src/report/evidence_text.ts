/** What `verify` and `diff` print. */
import { indentedJson } from "../base/json_depth.ts";
import { clip, plural } from "../base/text.ts";
import { differs, type ResponseDifference, type SpecDifference, type Texts } from "../evidence/diff.ts";
import type { RunRecord } from "../evidence/record.ts";
import type { Verification } from "../evidence/verify.ts";
import { describeStepDifference, textDiff } from "./difference_text.ts";
import { indent, inertLine, type Paint } from "./terminal.ts";

const MAX_LISTED = 20;
const UNSEALED = "This run is in format 1, which has no seal: an edit to its output, errors, screenshots, retries, " +
  "headers, times or driver would go unnoticed";

function some(items: string[], limit: number): string[] {
  return items.length > limit ? [...items.slice(0, limit), `… and ${items.length - limit} more`] : items;
}

export function describeVerification(
  { problems, blobCount, fileCount, unchecked }: Verification,
  run: RunRecord,
  paint: Paint,
): string {
  const lines = problems.map(({ kind, file, detail, specs }) =>
    `  ${paint("red", `✗ ${kind}`)} ${inertLine(`${file}: ${clip(detail, 300)}`)}${
      specs.length ? paint("dim", inertLine(` [${some(specs, 3).join(", ")}]`)) : ""
    }`
  );
  const checked = `${plural(run.specs.length, "spec")}, ${plural(blobCount, "blob")}, ${
    plural(fileCount, "workspace file")
  }`;
  const verdict = problems.length
    ? paint("red", `The evidence does not hold: ${plural(problems.length, "problem")}`)
    : paint(
      "green",
      `The evidence holds${
        run.status === "passed" ? "" : `, for a run that ${run.status === "failed" ? "failed" : "was interrupted"}`
      }`,
    );
  const remark = unchecked.length
    ? [paint("dim", inertLine(`Not in the workspace, so not compared: ${some(unchecked, 3).join(", ")}`))]
    : [];
  const hashes = [`Digest: ${run.digest}`, ...run.seal ? [`Seal: ${run.seal.digest}`] : []];
  return [
    ...lines,
    `${verdict} ${paint("dim", `(${checked})`)}`,
    ...remark,
    ...run.format === 1 ? [UNSEALED] : [],
    ...hashes.map((line) => paint("dim", line)),
  ].join("\n");
}

/** JSON usually comes on one line, where a diff would show nothing. */
function spread(text: string): string {
  try {
    return indentedJson(JSON.parse(text));
  } catch {
    return text;
  }
}

function describeTexts([before, after]: Texts, paint: Paint): string {
  if (before === undefined || after === undefined) return "(not text on both sides)";
  return spread(before) === spread(after)
    ? textDiff(before, after, paint)
    : textDiff(spread(before), spread(after), paint);
}

function describeResponse(
  { sides: [a, b], requestBodies, bodies }: ResponseDifference,
  names: [string, string],
  paint: Paint,
): string {
  const { method, url } = (a ?? b)!;
  const changes = a && b
    ? [
      a.status !== b.status && `status ${a.status} → ${b.status}`,
      requestBodies && "the request body differs",
      bodies && "the body differs",
    ]
    : [`only in ${names[a ? 0 : 1]}`];
  const diffs = [requestBodies, bodies].flatMap((texts) => texts ? [indent(describeTexts(texts, paint), 2)] : []);
  return [inertLine(`Response ${method} ${clip(url, 200)}: ${changes.filter(Boolean).join(", ")}`), ...diffs].join(
    "\n",
  );
}

export function describeDifferences(specs: SpecDifference[], names: [string, string], paint: Paint): string {
  const entries = specs.map((spec) => {
    const { id, onlyIn, inputs, step, responses } = spec;
    if (!differs(spec)) return `  ${paint("green", "✓")} ${inertLine(id)} ${paint("dim", "(same)")}`;
    const details = [
      ...some(
        inputs.map(({ what, texts }) =>
          [`Input ${inertLine(clip(what, 400))}`, ...texts ? [indent(describeTexts(texts, paint), 2)] : []].join("\n")
        ),
        MAX_LISTED,
      ),
      ...step ? [describeStepDifference(step, names, paint)] : [],
      ...responses.slice(0, MAX_LISTED).map((response) => describeResponse(response, names, paint)),
      ...responses.length > MAX_LISTED ? [`… and ${responses.length - MAX_LISTED} more responses`] : [],
    ];
    const remark = onlyIn === undefined ? "differs" : `only in ${names[onlyIn]}`;
    return [
      `  ${paint("red", "✗")} ${inertLine(id)} ${paint("dim", `(${remark})`)}`,
      ...details.map((text) => indent(text, 6)),
    ].join("\n");
  });
  const different = specs.filter(differs).length;
  return [...entries, "", `${specs.length - different} the same, ${different} different`].join("\n");
}
