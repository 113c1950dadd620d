/** Sets the runners' outcomes side by side, as Markdown. */
import { type Outcome, type Runner, RUNNERS } from "./runs.ts";

export interface Pair extends Partial<Record<Runner, Outcome>> {
  name: string;
  style: string;
}

const MESSAGE_LINES = 12;

/** A test that only one runner found counts too. */
function testsOf(pair: Pair): string[] {
  return [...new Set(RUNNERS.flatMap((runner) => Object.keys(pair[runner]?.verdicts ?? {})))];
}

function differing(pair: Pair): string[] {
  const outcomes = RUNNERS.flatMap((runner) => pair[runner] ?? []);
  return testsOf(pair).filter((id) => new Set(outcomes.map(({ verdicts }) => verdicts[id]?.status)).size > 1);
}

/** How many specs had a reset tab, and how many have the same digests in both modes. */
function isolationOf({ tabspec, fresh }: Pair): (number | undefined)[] {
  const digests = new Map(fresh?.specs?.map(({ id, digests }) => [id, JSON.stringify(digests)]));
  return [
    tabspec?.specs?.filter(({ isolation }) => isolation?.tab === "reset").length,
    fresh && tabspec?.specs?.filter((spec) => digests.get(spec.id) === JSON.stringify(spec.digests)).length,
  ];
}

function row(pair: Pair): string {
  const { name, style, playwright, tabspec } = pair;
  const tests = testsOf(pair).length;
  const passed = playwright && Object.values(playwright.verdicts).filter(({ status }) => status === "passed").length;
  const same = playwright && tabspec && tests - differing(pair).length;
  const times = RUNNERS.map((runner) => pair[runner] && `${pair[runner].seconds.toFixed(1)} s`);
  return `| ${
    [name, style, tests, passed, same, ...isolationOf(pair), ...times].map((cell) => cell ?? "not run").join(" | ")
  } |`;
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
  const ran = RUNNERS.filter((runner) => pair[runner]);
  if (ran.some((runner) => !Object.keys(pair[runner]!.verdicts).length)) return errors;
  const differences = differing(pair).map((id) => {
    const verdicts = ran.map((runner) => pair[runner]!.verdicts[id]);
    const statuses = ran.map((runner, at) => `${verdicts[at]?.status ?? "missing"} under ${runner}`);
    const messages = verdicts.flatMap((verdict) => verdict?.message ? [quoted(verdict.message)] : []);
    return [`${pair.name}: \`${id}\`: ${statuses.join(", ")}`, ...messages].join("\n\n");
  });
  return [...errors, ...differences];
}

export function comparison(pairs: Pair[]): string {
  const table = [
    "| Suite | Style | Tests | Pass under Playwright | Same verdict | Reset tabs | Same digests | Playwright | tabspec | fresh |",
    "| --- | --- | --: | --: | --: | --: | --: | --: | --: | --: |",
    ...pairs.map(row),
  ];
  return [table.join("\n"), ...pairs.flatMap(findings)].join("\n\n");
}
