/** For GitHub Actions: annotations as workflow commands, and a job summary. */
import { join, relative, resolve } from "node:path";
import { messageOf } from "../base/errors.ts";
import { repositoryOf } from "../base/repository.ts";
import { workflowCommand } from "../base/workflow_command.ts";
import { isInside, realPath } from "../base/workspace.ts";
import { fileOf, type RunRecord } from "../evidence/record.ts";
import type { Reporter } from "../runner/events.ts";
import { describeFailure } from "./failure_text.ts";
import { jobSummary } from "./job_summary.ts";
import { shortPath } from "./list.ts";
import { describeCounts, failureOf, unpainted } from "./outcome.ts";
import { type Output, say } from "./terminal.ts";

/** @param inRepository Turns a path in the workspace into one that GitHub can place. */
export function annotations(run: RunRecord, folder: string, inRepository: (file: string) => string): string {
  // GitHub shows only the first few, so failures go before flakes.
  const troubled = run.specs.filter(failureOf).sort((a, b) => Number(!!a.flaky) - Number(!!b.flaky));
  const lines = troubled.map((spec) => {
    const failure = failureOf(spec)!;
    const { file, line, column } = failure.error!;
    const place = file
      ? { file: inRepository(file), line, col: column }
      : { file: inRepository(fileOf(spec)), line: spec.line };
    const title = [spec.flaky && "Flaky:", spec.id, ...spec.tags?.filter((tag) => !spec.id.includes(tag)) ?? []];
    const details = describeFailure(failure, (name) => shortPath(join(folder, name)), unpainted);
    return workflowCommand(
      spec.flaky ? "warning" : "error",
      { ...place, title: title.filter(Boolean).join(" ") },
      details,
    );
  });
  const title = run.shard ? `tabspec, shard ${run.shard.index}/${run.shard.total}` : "tabspec";
  return [...lines, workflowCommand("notice", { title }, describeCounts(run, unpainted))].join("");
}

function checkoutOf(workspaceRoot: string): string {
  // A checkout that was made without Git has no .git.
  const named = Deno.env.get("GITHUB_WORKSPACE");
  const fallback = named && isInside(realPath(named), workspaceRoot) ? realPath(named) : workspaceRoot;
  return repositoryOf(workspaceRoot) ?? fallback;
}

export function githubReporter(output: Output, workspaceRoot: string): Reporter {
  return (event) => {
    if (event.type !== "runEnd") return;
    const checkout = checkoutOf(workspaceRoot);
    output.write(annotations(event.run, event.folder, (file) => relative(checkout, resolve(workspaceRoot, file))));
    const summaryFile = Deno.env.get("GITHUB_STEP_SUMMARY");
    try {
      if (summaryFile) Deno.writeTextFileSync(summaryFile, jobSummary(event.run), { append: true });
    } catch (error) {
      say(`Warning: Cannot write the job summary to GITHUB_STEP_SUMMARY: ${messageOf(error)}`);
    }
  };
}
