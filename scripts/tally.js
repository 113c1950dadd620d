// Counts test results from what the runners report.

/** Counts the cases in Deno's JUnit report. Skipped ones count as neither. */
export function countJunit(xml) {
  const cases = xml.split("<testcase ").slice(1);
  const failed = cases.filter((text) => /<(failure|error)\b/.test(text)).length;
  const skipped = cases.filter((text) => /<skipped\b/.test(text)).length;
  return { passed: cases.length - failed - skipped, failed };
}

/** Reads the line that playwright_test.config.js has the page print at the end. */
export function countPageTests(output) {
  const [, passed = 0, failed = 0] = [...output.matchAll(/^In the page: (\d+) ok, (\d+) not ok$/gm)].at(-1) ?? [];
  return { passed: Number(passed), failed: Number(failed) };
}

/** A runner that crashed or ran nothing is one failure, even though no test says so. */
export function judge({ passed, failed }, exitCode) {
  if (failed > 0) return { passed, failed };
  if (exitCode !== 0) return { passed, failed: 1, problem: `the runner exited with code ${exitCode}` };
  return passed > 0 ? { passed, failed } : { passed, failed: 1, problem: "no test ran" };
}
