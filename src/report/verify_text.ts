/** What `verify` prints. */
import { clip, plural } from "../base/text.ts";
import type { RunRecord } from "../evidence/record.ts";
import type { Verification } from "../evidence/verify.ts";
import { inertLine, type Paint } from "./terminal.ts";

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
