/** The parts of `expect` that no driver has a hand in. */
import assert from "node:assert/strict";
import { batch } from "../support/batch.ts";
import { runSpecs } from "../support/cli.ts";
import { all } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

const FAILURE = `const failure = (call) => Promise.try(call).then(() => "passed", (error) => error.message);`;

const cases = batch({
  "value matchers, asymmetric matchers and promises": {
    spec: `import { expect } from "@playwright/test"; ${FAILURE}
      expect({ a: [1, { b: undefined }] }).toEqual({ a: [1, {}] });
      expect({ b: undefined }).not.toStrictEqual({});
      expect([0]).not.toEqual([-0]);
      expect(new Map([[1, 2]])).not.toEqual(new Map());
      expect({ n: 0.1 + 0.2, s: "ab" }).toEqual({ n: expect.closeTo(0.3), s: expect.not.stringContaining("c") });
      expect({ id: 1, more: 2 }).toMatchObject({ id: expect.any(Number) });
      await expect(Promise.resolve(1)).resolves.not.toBe(2);
      await expect(tab.goto("nowhere:")).rejects.toThrow(/Cannot go to/);
      await expect(await page.goto("/")).toBeOK();
      return await Promise.all([
        () => expect(1).toBe(2),
        () => expect({ a: 1, b: 2 }, "the pair").toEqual({ a: 1, b: 3 }),
        () => expect([1]).not.toEqual([1]),
        () => expect(() => JSON.parse("{")).toThrow("other"),
        () => expect(Promise.resolve(1)).rejects.toBe(1),
        () => expect({ page }).toEqual({}),
        async () => expect(await page.goto("/none")).toBeOK(),
        () => expect(1).toEqaul(1),
        () => expect(1).toMatchInlineSnapshot(),
        () => expect.assertions(1),
        () => expect.configure({ timeuot: 1 }),
      ].map(failure));`,
    value: [
      /Expected: 2\nReceived: 1/,
      all(/^the pair\n/, /- +"b": 3,\n\+ +"b": 2,/),
      /Expected: not \[1\]/,
      /Expected substring: "other"/,
      /was not rejected/,
      /"page"/,
      /Received: 404/,
      /Did you mean toEqual/,
      /toMatchInlineSnapshot: tabspec has no such matcher/,
      /expect\.assertions is not/,
      /does not take timeuot/,
    ],
  },
  "custom matchers": {
    spec: `${FAILURE}
      const mine = expect.extend({
        toBeEven(n) { return { pass: n % 2 === 0, message: () => this.utils.printReceived(n) + " " + this.isNot }; },
        async toBeLate() { return { pass: false, message: () => "too late" }; },
        toBeNull: () => ({ pass: true }),
      });
      expect([2, 3]).toEqual([expect.toBeEven(), mine.not.toBeEven()]);
      mine(1).toBeNull();
      const calls = [() => mine(2).not.toBeEven(), () => mine(1).toBeLate(), () => expect(1).toBeNull()];
      return await Promise.all(calls.map(failure));`,
    value: ["2 true", "too late", /Received: 1/],
  },
  "poll and toPass are one step each, and a call beside them is its own": {
    spec: `${FAILURE}
      let tries = 0;
      const polling = expect.poll(() => tab.evaluate((n) => n, ++tries), { intervals: [1] }).toBeGreaterThan(3);
      await Promise.all([polling, wait(1).then(() => tab.title())]);
      await expect(async () => {
        await expect.poll(() => tab.count("p")).toBe(0);
        expect(++tries).toBe(7);
      }).toPass({ intervals: [1] });
      return [
        await failure(() => expect.poll(() => 1, { timeout: 600, message: "the count" }).toBe(2)),
        await failure(() => expect.poll(() => { throw new Error("broken"); }).toBe(2)),
        await failure(() => expect(() => tab.click("#none")).toPass({ timeout: 100 })),
      ];`,
    value: [all(/^the count\n\nexpect\.poll\(\) failed/, /Expected: 2\nReceived: 1/), "broken", /toPass\(\) failed/],
    check({ steps }) {
      const calls = "expect.poll wait tab.title expect.toPass expect.poll expect.poll expect.toPass";
      assert.equal(steps.map(({ call }) => call).join(" "), calls);
      assert.equal(steps[4].args[0].value, "() => 1");
    },
  },
  "soft failures are all listed at the end": {
    spec: `expect.soft(1).toBe(2);
      await expect.soft(page.locator("p"), "a paragraph").toHaveCount(1, { timeout: 1 });
      display("went on");`,
    fails: all(/^The spec has 2 failures/, /1\) expect\(received\)\.toBe/, /2\) a paragraph/),
    check: ({ displays, error }) => assert.deepEqual([displays[0].text, error.line], ["went on", 1]),
  },
  "an assertion that is not awaited fails the spec": {
    spec: `expect(page.locator("p")).toBeHidden();`,
    fails: /^expect\(…\)\.toBeHidden\(\) was never awaited/,
  },
});

Deno.test("expect", async (t) => {
  using project = createProject({ "tabspec.json": { site: "site" }, "site/index.html": "", ...cases.files });
  await cases.report(t, await runSpecs(project));
});
