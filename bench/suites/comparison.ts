/** Sets the two runners' outcomes side by side, as Markdown. */
import { type Outcome, type Runner, RUNNERS } from "./runs.ts";

export interface Pair extends Partial<Record<Runner, Outcome>> {
  name: string;
  style: string;
}

const MESSAGE_LINES = 12;

/** A test that only one runner found counts too. */
function testsOf({ playwright, tabspec }: Pair): string[] {
  return Object.keys({ ...playwright?.verdicts, ...tabspec?.verdicts });
}

function differing(pair: Pair): string[] {
  const { playwright, tabspec } = pair;
  if (!playwright || !tabspec) return [];
  return testsOf(pair).filter((id) => playwright.verdicts[id]?.status !== tabspec.verdicts[id]?.status);
}

function row(pair: Pair): string {
  const { name, style, playwright, tabspec } = pair;
  const tests = testsOf(pair).length;
  const passed = playwright && Object.values(playwright.verdicts).filter(({ status }) => status === "passed").length;
  const same = playwright && tabspec && tests - differing(pair).length;
  const times = [playwright, tabspec].map((outcome) => outcome && `${outcome.seconds.toFixed(1)} s`);
  return `| ${[name, style, tests, passed, same, ...times].map((cell) => cell ?? "not run").join(" | ")} |`;
}

function quoted(message: string): string {
  return message.trim().split("\n").slice(0, MESSAGE_LINES).map((line) => `    ${line}`.trimEnd()).join("\n");
}

/** Errors outside tests, then each test whose verdict differs. */
export function findings(pair: Pair): string[] {
  const errors = RUNNERS.flatMap((runner) =>
    (pair[runner]?.errors ?? []).map((error) => `${pair.name}, under ${runner}:\n\n${quoted(error)}`)
  );
  // The error says more than a list of every test.
  if (RUNNERS.some((runner) => !Object.keys(pair[runner]?.verdicts ?? {}).length)) return errors;
  const differences = differing(pair).map((id) => {
    const verdicts = RUNNERS.map((runner) => pair[runner]!.verdicts[id]);
    const statuses = RUNNERS.map((runner, at) => `${verdicts[at]?.status ?? "missing"} under ${runner}`);
    const messages = verdicts.flatMap((verdict) => verdict?.message ? [quoted(verdict.message)] : []);
    return [`${pair.name}: \`${id}\`: ${statuses.join(", ")}`, ...messages].join("\n\n");
  });
  return [...errors, ...differences];
}

export function comparison(pairs: Pair[]): string {
  const table = [
    "| Suite | Style | Tests | Pass under Playwright | Same verdict | Playwright | tabspec |",
    "| --- | --- | --: | --: | --: | --: | --: |",
    ...pairs.map(row),
  ];
  return [table.join("\n"), ...pairs.flatMap(findings)].join("\n\n");
}
