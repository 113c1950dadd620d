/** Tells the user of what a suite has that we do not honour. */
import { UsageError } from "../base/errors.ts";
import type { Workspace } from "../base/workspace.ts";
import type { Refusal } from "../protocol/suite.ts";

/** One line for each, and each once. */
export function describeRefusals(refusals: Refusal[], workspace: Workspace): string[] {
  const place = ({ file, line }: Refusal) => `${workspace.nameOf(file)}${line ? `:${line}` : ""}`;
  return [...new Set(refusals.map((refusal) => `${place(refusal)}: ${refusal.reason}`))];
}

/** @throws {UsageError} */
export function refuseAny(refusals: Refusal[], workspace: Workspace): void {
  if (!refusals.length) return;
  throw new UsageError(["Cannot run this suite:", ...describeRefusals(refusals, workspace)].join("\n  "), {
    next: "Correct each, or leave it out. docs/reference/suites.md lists what tabspec test takes",
  });
}
