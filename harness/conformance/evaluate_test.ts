import assert from "node:assert/strict";
import { all } from "../support/expect.ts";
import { html, json, script } from "../support/routes.ts";
import { responseTo } from "../support/run_folder.ts";
import { conformance, fixture } from "./suite.ts";

const strictCsp = {
  page: html(
    `<!DOCTYPE html><title>Strict</title><h1>Strict</h1><p>Nothing inline runs on this page.</p>
    <label>Name <input id=name></label><button>Send</button><p id=out></p><script src=app.js></script>`,
    { headers: { "content-security-policy": "default-src 'self'; require-trusted-types-for 'script'" } },
  ),
  routes: {
    "app.js": script(`var appState = "ready";
      try { eval("1"); document.title = "eval ran" } catch {}
      document.querySelector("button").onclick = async () => out.textContent = await (await fetch("api")).json()`),
    api: json("sent"),
  },
};

conformance("evaluate", [
  {
    name: "evaluate takes a function with arguments and handles, and awaits its result",
    page: "<h1>Title</h1>",
    spec: async ({ tab }) => [
      await tab.evaluate((a, { b }) => Promise.resolve(a + b[0]), 1, { b: [2] }),
      await tab.evaluate((heading, tail) => heading.textContent + tail, await tab.waitFor("h1"), "!"),
      await tab.evaluate((text) => text, "\"'`${x}\\ </script> \u2028 größer 🙂 \0"),
    ],
    value: [3, "Title!", "\"'`${x}\\ </script> \u2028 größer 🙂 \0"],
  },
  {
    name: "a string may be an expression, a function or a body, each in a fresh scope",
    page: "",
    spec: async ({ tab }) => [
      await tab.evaluate("1 + 1 // a comment"),
      await tab.evaluate("{ a: 1, b: 2 }"),
      await tab.evaluate("(a) => a * 2", 4),
      await tab.evaluate("await Promise.resolve('awaited')"),
      await tab.evaluate("const x = 1; return x"),
      await tab.evaluate("const x = await Promise.resolve(2); return x;"),
      await tab.evaluate("typeof x"),
      await tab.evaluate("'return'"),
    ],
    value: [2, { a: 1, b: 2 }, 8, "awaited", 1, 2, "undefined", "return"],
  },
  {
    name: "a string is never run twice, whatever it throws",
    page: "",
    spec: async ({ tab, failure, log }) => [
      await failure(tab.evaluate("log.push(1); JSON.parse('{')")),
      await failure(tab.evaluate("(log.push(2), eval('return'))")),
      await failure(tab.evaluate("log.push(3); throw new Error('Refused to evaluate: unsafe-eval')")),
      await failure(tab.evaluate("log.push(4); ) (")),
      await log(),
    ],
    value: [/JSON/, /return/i, /unsafe-eval/, /syntax|parse|unexpected/i, [1, 2, 3]],
  },
  {
    name: "named functions, classes and new syntax leak no bundler helper into the page",
    page: "",
    spec: `await tab.goto("{{here}}");
      const helpers = { method(n: number) { return n + 1; } };
      const Counter = "the script has one too";
      return [await tab.evaluate(async () => {
        function double(n: number): number { return n * 2; }
        const triple = (n: number) => n * 3;
        class Counter { static start = 1; #n = Counter.start; next() { return ++this.#n; } }
        async function* numbers() { yield 7; }
        const { a, ...rest } = { a: 1, b: 2 };
        for await (const n of numbers()) return [double(n), triple(a), new Counter().next(), { ...rest }];
      }), await tab.evaluate(helpers.method, 1), Counter.length];`,
    value: [[14, 3, 2, { b: 2 }], 2, 22],
  },
  {
    name: "a script variable inside evaluate is explained",
    page: "",
    spec: async ({ tab, params }) => {
      const wanted = params.colour;
      await tab.evaluate(() => document.title === wanted);
    },
    fails: all(/wanted/, /argument/),
  },
  {
    name: "what JSON lacks travels both ways",
    page: "",
    spec: async ({ tab }) => {
      const values = [
        ...[undefined, NaN, Infinity, -Infinity, -0, 10n ** 20n, new Date(86400000), /a.b/gi, null],
        ...[new Map([["k", new Set([1])]]), new Uint8Array([0, 255]), { deep: [undefined, NaN], $type: "Date" }],
      ];
      assert.deepEqual(await tab.evaluate((sent) => sent, values), values);
      const error = await tab.evaluate((sent) => sent, new RangeError("far"));
      return [
        await tab.evaluate((...sent) => sent.map((value) => Object.prototype.toString.call(value)).join(""), ...values),
        [error instanceof Error, error.name, error.message],
        await tab.evaluate(() => {}) === undefined,
      ];
    },
    value: [/Undefined.*Number.*BigInt.*Date.*RegExp.*Null.*Map.*Uint8Array/, [true, "RangeError", "far"], true],
  },
  {
    name: "a DOMRect becomes a plain object, and a value used twice is no cycle",
    page: "",
    spec: ({ tab }) =>
      tab.evaluate(() => {
        const shared = { n: 1 };
        return [new DOMRect(1, 2, 3, 4), shared, shared];
      }),
    value: [{ x: 1, y: 2, width: 3, height: 4, top: 2, right: 4, bottom: 6, left: 1 }, { n: 1 }, { n: 1 }],
  },
  {
    name: "a node, a function or a cycle in a result is an error that names its place",
    page: "",
    spec: async ({ tab, failure }) => [
      await failure(tab.evaluate("({ found: [document.body] })")),
      await failure(tab.evaluate("({ handler() {} })")),
      await failure(tab.evaluate("const a = { child: {} }; a.child.parent = a; return a")),
    ],
    value: [all(/node|element/i, /found\[0\]/), all(/function/, /handler/), all(/cycl|circular/i, /child\.parent/)],
  },
  {
    name: "a throw, a rejection or a navigation fails the call",
    page: "",
    spec: async ({ tab, failure }) => [
      await failure(tab.evaluate(() => Promise.reject(new TypeError("rejected")))),
      await failure(tab.evaluate("throw 'a bare string'")),
      await failure(tab.evaluate(() => new Promise(() => location.reload()))),
    ],
    value: [/rejected/, /a bare string/, /navigat/i],
  },
  {
    name: "a large result arrives whole",
    page: "",
    spec: async ({ tab }) => (await tab.evaluate((text) => text + text, "é".repeat(200_000))) === "é".repeat(400_000),
    value: true,
  },
  {
    name: "actions, reads and evaluate work under a strict CSP, which stays in force",
    ...strictCsp,
    spec: async ({ tab }) => {
      await tab.fill("aria/Name", "x");
      await tab.click("text/Send");
      await tab.waitForFunction(() => document.querySelector("#out").textContent);
      return [
        await tab.evaluate("const field = document.querySelector('#name'); return field.value"),
        await tab.text("#out"),
        await tab.title(),
        await tab.ariaSnapshot(),
        await tab.extract("markdown"),
      ];
    },
    value: ["x", "sent", "Strict", /button "Send"/, /Nothing inline/],
    check: (spec, run) => assert.equal(run.blobText(responseTo(spec, "/api").body), '"sent"'),
  },
  {
    name: "evaluate sees the page's globals under a strict CSP",
    ...strictCsp,
    spec: ({ tab }) => tab.evaluate(() => appState),
    value: "ready",
  },
  {
    name: "actions and reads work on a page that replaced the built-ins",
    page: fixture("replaced_builtins.html"),
    spec: async ({ tab }) => {
      await tab.fill("aria/Name", "x");
      await tab.type("#name", "y");
      await tab.click("text/Save");
      await tab.waitForText("saved xy");
      return [await tab.select("#size", "l"), (await tab.observe()).elements.map(({ role }) => role).join()];
    },
    value: [["l"], /^textbox,combobox,.*button$/],
  },
  {
    name: "evaluate works on a page that replaced the built-ins",
    page: fixture("replaced_builtins.html"),
    spec: async ({ tab }) => [
      await tab.evaluate((sent) => ({ list: [1, sent.list[0]], extra: {}.extra }), { list: [2] }),
      await tab.waitForFunction(() => [document.body.tagName]),
    ],
    value: [{ list: [1, 2], extra: "enumerable" }, ["BODY"]],
  },
]);
