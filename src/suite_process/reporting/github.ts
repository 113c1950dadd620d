/** The reporter `github`: annotations for GitHub Actions. */
import { relative } from "node:path";
import process from "node:process";
import { workflowCommand } from "../../base/workflow_command.ts";
import type { Location } from "../../protocol/suite_events.ts";
import { describeError } from "./error_text.ts";
import { Suite } from "./model.ts";
import type { Options, Reporter, Surroundings } from "./reporter.ts";
import { withoutColours } from "./screen.ts";
import { TestText, troubledTests } from "./test_text.ts";

export function githubReporter(options: Options, { config, env, screen }: Surroundings): Reporter {
  const folder = env.GITHUB_WORKSPACE || process.cwd();
  const text = new TestText(config, { folder, omitTags: options.flag("omitTags") });
  const annotate = (level: string, title: string, message: string, at?: Location) => {
    const place = at && { file: relative(folder, at.file), line: at.line, col: at.column };
    screen.line(workflowCommand(level, { ...place, title }, message).trimEnd());
  };
  let suite = new Suite("root", "");
  return {
    printsToStdio: () => false,
    onBegin: (root) => suite = root,
    onError: (error) =>
      annotate("error", "Error outside any test", withoutColours(describeError(error)), error.location),
    onEnd({ duration }) {
      for (const [index, test] of troubledTests(suite).entries()) {
        const at = test.results.find(({ error }) => error)?.error?.location ?? test.location;
        annotate(test.ok() ? "warning" : "error", text.title(test), text.failure(test, index + 1), at);
      }
      for (const line of text.slowFiles(suite)) annotate("warning", "Slow test file", line);
      const counts = text.counts(suite, duration);
      if (counts.length) annotate("notice", "tabspec test", counts.join("\n"));
    },
  };
}
