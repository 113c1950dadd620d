import { assertFailed, assertPassed } from "./expect.ts";
import { specFiles } from "./project.ts";

/**
 * Many small specs for one run. Each of `cases` is `name: { spec, value | fails, status, check }`, and they start in
 * the order given.
 */
export function batch(cases) {
  const entries = Object.entries(cases).map(([name, one], index) => ({
    ...one,
    name,
    file: String(index).padStart(2, "0"),
  }));
  return {
    files: specFiles(Object.fromEntries(entries.map(({ file, spec }) => [file, spec]))),
    /** Reports each case as a step of the test `t`. */
    async report(t, run) {
      for (const one of entries) {
        await t.step(one.name, async () => {
          const spec = run.spec(one.file);
          if (one.fails) assertFailed(spec, one.fails, one.status);
          else assertPassed(spec, one.value);
          await one.check?.(spec, run);
        });
      }
    },
  };
}
