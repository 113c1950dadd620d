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

function uncheckedOfServers({ wasAsked, requestCount, origins, gaps }: Verification["live"]): string[] {
  const answers = `the answers to ${plural(requestCount, "request")} from ${some(origins, 3).join(", ")}`;
  return [
    ...requestCount && !wasAsked ? [`${answers}. tabspec verify --live asks again`] : [],
    ...some(gaps.map(({ spec, why }) => `part of ${spec}, since ${why}`), 5),
  ].map((what) => inertLine(`Not checked: ${what}`));
}

function verdictOf({ problems }: Verification, { status }: RunRecord, isPartial: boolean, paint: Paint): string {
  if (problems.length) return paint("red", `The evidence does not hold: ${plural(problems.length, "problem")}`);
  const ending = status === "passed" ? "" : `, for a run that ${status === "failed" ? "failed" : "was interrupted"}`;
  return isPartial
    ? paint("yellow", `No change was found${ending}, but some evidence from live servers was not checked`)
    : paint("green", `The evidence holds${ending}`);
}

export function describeVerification(verification: Verification, run: RunRecord, paint: Paint): string {
  const { problems, blobCount, fileCount, unchecked, live } = verification;
  const lines = problems.map(({ kind, file, detail, specs }) =>
    `  ${paint("red", `✗ ${kind}`)} ${inertLine(`${file}: ${clip(detail, 300)}`)}${
      specs.length ? paint("dim", inertLine(` [${some(specs, 3).join(", ")}]`)) : ""
    }`
  );
  const checked = [
    plural(run.specs.length, "spec"),
    plural(blobCount, "blob"),
    plural(fileCount, "workspace file"),
    ...live.wasAsked ? [plural(live.requestCount, "live request")] : [],
  ];
  const ofServers = uncheckedOfServers(live);
  const remark = unchecked.length
    ? [paint("dim", inertLine(`Not in the workspace, so not compared: ${some(unchecked, 3).join(", ")}`))]
    : [];
  const hashes = [`Digest: ${run.digest}`, ...run.seal ? [`Seal: ${run.seal.digest}`] : []];
  return [
    ...lines,
    `${verdictOf(verification, run, ofServers.length > 0, paint)} ${paint("dim", `(${checked.join(", ")})`)}`,
    ...ofServers,
    ...remark,
    ...run.format === 1 ? [UNSEALED] : [],
    ...hashes.map((line) => paint("dim", line)),
  ].join("\n");
}
