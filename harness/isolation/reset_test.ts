import assert from "node:assert/strict";
import fc from "fast-check";
import { runSpecs } from "../support/cli.ts";
import { createProject } from "../support/project.ts";
import { startSite } from "./site.ts";
import { EITHER, GIVEN_UP, OPTIONS, PRELUDE, PROBE, UNDONE } from "./soils.ts";

const BODIES = {
  ...UNDONE,
  ...EITHER,
  ...Object.fromEntries(Object.entries(GIVEN_UP).map(([name, [, body]]) => [name, body])),
};

/** Each case names its soils. They are done in one test, and a probe comes after it in the same worker. */
async function soilAndProbe(cases, isolation, { origins }) {
  const declare = (title, body) => `test(${JSON.stringify(title)}, async ({ page, context, browser }) => {${body}\n});`;
  const probe = (title, isThorough) => declare(title, `const isThorough = ${isThorough};${PROBE}`);
  const tests = cases.map((names, i) => `
    test.describe(() => {
      test.use(${JSON.stringify(Object.assign({}, ...names.map((name) => OPTIONS[name])))});
      ${declare(`soil ${i}`, `await page.goto("/app");${names.map((name) => BODIES[name] ?? "").join("\n")}`)}
    });
    ${probe(`probe ${i}`, isThoroughAfter(names))}`);
  const first = [probe("first", false), probe("first, thorough", true)];
  using project = createProject({
    "specs/all.spec.ts": [PRELUDE, `const origins = ${JSON.stringify(origins)};`, ...first, ...tests].join("\n"),
  });
  const flags = ["--base-url", origins.home, "--workers", "1", "--isolation", isolation];
  const { record } = await runSpecs(project, [...flags, "--timeout", "10000"]);
  assert.deepEqual(record.specs.filter(({ error }) => error).map(({ id, error }) => [id, error.message]), []);
  return (title) => record.specs.find(({ id }) => id.endsWith(` > ${title}`));
}

/** The thorough probe gives up its own tab, so it looks only for what calls for that anyway. */
const isThoroughAfter = (names) => names.some((name) => name in GIVEN_UP);
const seenBy = ({ displays }) => JSON.parse(displays[0].text);

function assertUnaware(spec, cases) {
  for (const [i, names] of cases.entries()) {
    const [probe, first] = [spec(`probe ${i}`), spec(isThoroughAfter(names) ? "first, thorough" : "first")];
    assert.deepEqual({ names, ...seenBy(probe) }, { names, ...seenBy(first) });
    assert.equal(probe.digests.network, first.digests.network, `after ${names}`);
  }
}

Deno.test("no spec can tell that another ran before it", async (t) => {
  await using site = startSite();
  const cases = Object.keys({ ...UNDONE, ...OPTIONS, ...EITHER, ...GIVEN_UP }).map((name) => [name]);
  const spec = await soilAndProbe(cases, "reset", site);
  assert.deepEqual(spec("first").isolation, { tab: "fresh" });
  for (const [i, [name]] of cases.entries()) {
    await t.step(name, () => {
      const { isolation } = spec(`probe ${i}`);
      if (name in GIVEN_UP) assert.match(`${isolation.tab}: ${isolation.reason}`, GIVEN_UP[name][0]);
      else if (name === "a phone") assert.match(isolation.reason, /globals could not be restored/);
      else if (!(name in EITHER)) assert.deepEqual(isolation, { tab: "reset" });
      assertUnaware((title) => spec(title.replace(/0$/, i)), [[name]]);
    });
  }
});

Deno.test("a tab that is soiled in random ways gives the verdicts and digests of a fresh one", async () => {
  await using site = startSite();
  const seed = Number(Deno.env.get("PROPERTY_SEED") ?? 1);
  const numRuns = 5 * Number(Deno.env.get("PROPERTY_FACTOR") ?? 1);
  // The others cannot go on after a fake clock, a question or a blank page, and a phone is never reset.
  const mild = Object.keys({ ...UNDONE, ...OPTIONS }).filter((name) => !/clock|question|blank|phone/.test(name));
  const last = fc.constantFrom("the clock", "a question on leaving", "a worker that writes", "a blank page of its own");
  const cases = fc.sample(fc.tuple(fc.shuffledSubarray(mild, { minLength: 3, maxLength: 8 }), last), { seed, numRuns })
    .map((parts) => parts.flat());
  const [reset, fresh] = [await soilAndProbe(cases, "reset", site), await soilAndProbe(cases, "fresh", site)];
  assertUnaware(reset, cases);
  const tabs = cases.map((_, i) => reset(`probe ${i}`).isolation);
  assert(tabs.some(({ tab }) => tab === "reset"), JSON.stringify(tabs));
  for (const i of cases.keys()) {
    assert.equal(fresh(`probe ${i}`).isolation, undefined);
    assert.deepEqual(seenBy(reset(`probe ${i}`)), seenBy(fresh(`probe ${i}`)));
    assert.deepEqual(reset(`probe ${i}`).digests, fresh(`probe ${i}`).digests);
  }
});
