import assert from "node:assert/strict";
import { all, assertLike, assertNoStackTrace, having, not } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { conformance, failedAtOnce, fixture } from "./suite.ts";

const account = fixture("account.html");

/** A slip may be accepted, and must then do what was meant, or fail at once with the corrected call. */
function slip(name, { call, proof, correction }) {
  return {
    name,
    page: account,
    spec: `await tab.goto("{{here}}");
      try { await ${call}; } catch (error) { return { refused: error.message }; }
      return { worked: await tab.evaluate(${JSON.stringify(proof)}) };`,
    check: (spec) => {
      assertLike(spec.value, "refused" in spec.value ? { refused: correction } : { worked: true });
      failedAtOnce(spec);
    },
  };
}

conformance("errors", [
  {
    name: "a failure has the spec's own line, a code frame, what was tried, the nearest elements and a next step",
    page: account,
    spec:
      `interface Unused { a: number }\n\nawait tab.goto("{{here}}");\n  await tab.click("text/Saev", { timeout: 800 });`,
    fails: all(/^[^\n]*click[^\n]*text\/Saev/, /Tried:/, /Nearest elements:[^]*Save/, /Next: \S/),
    check: ({ id, error, steps }, { stdout }) => {
      assertLike(error, having({ file: id, line: 4, codeFrame: /4.*await tab\.click\("text\/Saev".*\n.*\^/ }));
      assert.match(steps[1].error, /Saev/);
      assert(stdout.includes(`${id}:4`), "The report names the line");
      assertNoStackTrace(error.message);
    },
  },
  {
    name: "a failure adds a screenshot, an ARIA snapshot and the URL",
    page: `<body style="background: lime"><h1>At the end</h1>`,
    spec: () => assert.fail("on purpose"),
    fails: /on purpose/,
    check: async ({ error, screenshots }, run) => {
      assertLike(error, having({ url: /\/errors-\d+\/$/, ariaSnapshot: /heading "At the end"/ }));
      assertLike(screenshots, [having({ digest: error.screenshot, onFailure: true })]);
      assert.equal((await decodeImage(run.blob(screenshots[0]))).at(300, 300), "lime");
    },
  },
  {
    name: "a failure in an imported helper points there and names its caller",
    page: account,
    files: { "lib/pay.ts": `export async function pay(tab: any) {\n  await tab.click("#pay", { timeout: 100 });\n}` },
    spec: `import { pay } from "../../lib/pay.ts";\nawait tab.goto("{{here}}");\nawait pay(tab);`,
    fails: /#pay/,
    check: ({ id, error }) => {
      assertLike(error, having({ file: "lib/pay.ts", line: 2, codeFrame: /#pay/ }));
      assert(error.callers.some((caller) => caller.startsWith(`${id}:3:`)), `Callers: ${error.callers}`);
    },
  },
  {
    name: "the selectors offered for the nearest elements really work",
    page: `${account}<button id=quoted>Say "hi" >> now</button><div><template shadowrootmode=open>
      <button id=shadowed>Checkout</button></template></div>`,
    spec: async ({ tab, queued, failure }) => {
      const slips = ["text/Saev", "aria/Emial", "#buy-egs", 'text/Say "ho"', "text/Chekout"];
      const messages = await Promise.all(slips.map((selector) => failure(tab.click(selector, queued))));
      const offered = [];
      for (const message of messages) {
        const lines = message.match(/Nearest elements:((?:\n {2}- .*)+)/)?.[1].trim().split("\n") ?? [];
        const ids = [];
        for (const line of lines) ids.push(await tab.attr(JSON.parse(line.match(/: ("(?:[^"\\]|\\.)*")$/)[1]), "id"));
        offered.push(ids.join(" ") || message);
      }
      return offered;
    },
    value: [/^save/, /^email/, /^buy-eggs/, /^quoted/, /^shadowed/],
  },
  {
    name: "no match, hidden and covered are told apart",
    page:
      `<button id=a hidden>Later</button><button id=b>B</button><div id=veil style="position: fixed; inset: 0"></div>`,
    spec: ({ tab, queued, failure }) =>
      Promise.all(
        ["#absent", "#a", "text/Later", "#b"].map(async (selector) =>
          (await failure(tab.click(selector, queued))).split("\n")[0]
        ),
      ),
    value: [
      all(/no (element|match)|nothing matche/i, not(/hidden|covered/)),
      all(/hidden|not visible/, not(/covered/)),
      all(/hidden|not visible/, not(/covered/)),
      all(/covered/, /veil/, not(/hidden/)),
    ],
  },
  {
    name: "a target that is only inside a frame is pointed out",
    page: `<iframe id=pay srcdoc="<button>Pay now</button>"></iframe>`,
    spec: ({ tab, soon }) => tab.click("text/Pay now", soon),
    fails: /frame/,
  },
  slip("press(selector, key) works or is corrected", {
    call: `tab.press("#save", "Enter")`,
    proof: "clicks.join() === 'save'",
    correction: /press\("Enter", \{ selector: "#save" \}\)/,
  }),
  slip("a promise as a selector works or is corrected", {
    call: `tab.click(tab.waitFor("#save"))`,
    proof: "clicks.join() === 'save'",
    correction: /await/,
  }),
  slip(":contains() works or is corrected", {
    call: `tab.click('button:contains("Save")')`,
    proof: "clicks.join() === 'save'",
    correction: /:has-text\("Save"\)/,
  }),
  slip("waitForTimeout works or is corrected", {
    call: `tab.evaluate("log.push(Date.now())").then(() => tab.waitForTimeout(60)).then(() => page.waitForTimeout(60))`,
    proof: "Date.now() - log[0] >= 100",
    correction: /wait\(60\)/,
  }),
  slip("a number to fill works or is corrected", {
    call: `tab.fill("#email", 42)`,
    proof: "email.value === '42'",
    correction: /string/,
  }),
  {
    name: "an unknown method fails with the likely one and its line",
    page: account,
    spec: `await tab.goto("{{here}}");\nawait tab.clik("#save");`,
    fails: all(/clik/, /click/),
    check: ({ error }) => assert.equal(error.line, 2),
  },
  {
    name: "an unknown option or a missing argument is refused, not dropped",
    page: account,
    spec: async ({ tab, failure, clicks }) => [
      await failure(() => tab.screenshot({ fullpage: true })),
      await failure(() => tab.click("#save", { timout: 100 })),
      await failure(() => tab.fill("#email")),
      await failure(() => tab.click(undefined)),
      [await clicks(), await tab.value("#email")],
    ],
    value: [/fullPage/, /timeout/, /fill/, /selector/i, [[], "a@example.test"]],
    check: failedAtOnce,
  },
  {
    name: "the page's globals in a script point to evaluate",
    spec: `\nreturn document.title;`,
    fails: all(/document/, /evaluate/),
    check: ({ error }) => assert.equal(error.line, 2),
  },
]);
