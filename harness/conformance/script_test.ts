import assert from "node:assert/strict";
import { all, assertLike, having } from "../support/expect.ts";
import { BINARY } from "../support/routes.ts";
import { digestOf } from "../support/run_folder.ts";
import { conformance } from "./suite.ts";

conformance("script", [
  {
    name: "a script may mix imports, TypeScript, top-level await and return",
    files: { "lib/twice.ts": "export const twice = (n: number): number => n * 2;" },
    spec: `const start: number = await Promise.resolve(2);
      import { twice } from "../../lib/twice.ts";
      enum Size { Large = 10 }
      if (start) return twice(start) + Size.Large;
      throw new Error("not reached");`,
    value: 14,
  },
  {
    name: "a default export is called with the scope",
    page: "<title>Scoped</title>",
    spec: `export default async ({ tab, params, assert }) => {
      await tab.goto("{{here}}");
      assert(true);
      return [await tab.title(), params.colour];
    };`,
    value: ["Scoped", "teal"],
  },
  {
    name: "a script may declare names that are also globals",
    spec: `import assert from "node:assert/strict";
      const page = 2, read = "mine";
      assert.equal(page, 2);
      return read;`,
    value: "mine",
  },
  {
    name: "a Markdown fence is stripped and line numbers are kept",
    spec: '```ts\nconst n: number = 1;\nthrow new Error("line three " + n);\n```\n',
    fails: /line three 1/,
    check: ({ error }) => assert.equal(error.line, 3),
  },
  {
    name: "assert fails the spec with its message and line",
    spec: `assert(true, "fine");\nassert(1 > 2, "one is not larger");`,
    fails: /one is not larger/,
    check: ({ error }) => assert.equal(error.line, 2),
  },
  {
    name: "assert has the strict methods, which show both values",
    spec: `assert.match("abc", /b/);\nassert.deepEqual({ total: 41 }, { total: "41" });`,
    fails: all(/total: 41/, /total: ['"]41/),
  },
  {
    name: "read gives text, JSON and bytes, and records each file, also a missing one",
    files: { "data/a.txt": "größer", "data/a.json": { a: 1 }, "data/a.bin": BINARY, "data/bad.json": "{ nope" },
    spec: async ({ read, failure }) => [
      await read("data/a.txt"),
      await read.json("data/a.json"),
      [...await read.bytes("data/a.bin")],
      await failure(read.json("data/bad.json")),
      await failure(read("data/absent.txt")),
    ],
    value: ["größer", { a: 1 }, [...BINARY], /data\/bad\.json/, /data\/absent\.txt/],
    check: ({ reads }) => {
      const entry = (name) => reads.find(({ path }) => path === `data/${name}`);
      assertLike(entry("a.bin"), having({ digest: digestOf(BINARY), size: BINARY.length }));
      assertLike(entry("absent.txt"), having({ missing: true, digest: undefined }));
    },
  },
  {
    name: "display and console are kept in order",
    spec: async ({ display, wait }) => {
      display("one");
      console.log("two", 2);
      await wait(1);
      display({ type: "image", data: "AAAA", mimeType: "image/png" });
      console.error("three");
      display({ four: [4] });
    },
    check: ({ displays }) =>
      assertLike(displays, [
        { type: "text", text: "one" },
        { type: "text", text: "two 2" },
        { type: "image", data: "AAAA", mimeType: "image/png" },
        { type: "text", text: /three/ },
        { type: "text", text: /four[^]*4/ },
      ]),
  },
  {
    name: "what JSON lacks is tagged in the record",
    spec: () => [undefined, NaN, new Date(0), /a/g, new Uint8Array([1])],
    check: ({ value }) => {
      assertLike(value, Array(5).fill(having({ $type: /./ })));
      assert.equal(new Set(value.map((item) => item.$type)).size, 5);
      assert.equal(value[2].value, "1970-01-01T00:00:00.000Z");
    },
  },
  {
    name: "a value that cannot be cloned falls back to JSON",
    spec: () => ({ kept: 1, dropped() {} }),
    value: { kept: 1 },
  },
  {
    name: "a value that JSON cannot hold either falls back to a string",
    spec: `const loop = { run() {} };\nloop.self = loop;\nreturn loop;`,
    value: /object|self/,
  },
  {
    name: "steps hold each call with its arguments, result and line, and a wait is one step",
    page: `<title>T</title><input id=a><script>setTimeout(() => document.body.append("Late"), 150)</script>`,
    spec:
      `await tab.goto("{{here}}");\nawait tab.fill("#a", "x");\nawait tab.waitForText("Late");\nawait tab.value("#a");`,
    check: ({ steps, id }) =>
      assertLike(steps, [
        having({ index: 0, call: "tab.goto", args: [/^\/script-/], result: null, file: id, line: 1 }),
        having({ index: 1, call: "tab.fill", args: ["#a", "x"], line: 2, matches: 1 }),
        having({ index: 2, call: "tab.waitForText", args: ["Late"], line: 3 }),
        having({ index: 3, call: "tab.value", args: ["#a"], result: "x", line: 4 }),
      ]),
  },
  {
    name: "console lines and page errors are anchored to their step, and fail nothing",
    page: `<script>console.log("loading", 1)</script>
      <button id=a onclick="console.warn('careful'); throw new Error('thrown')">A</button>
      <button id=b onclick="Promise.reject(new Error('rejected'))" >B</button>
      <script>onunhandledrejection = () => setTimeout(() => log.push("seen"))</script>`,
    spec: async ({ tab }) => {
      await tab.click("#a");
      await tab.click("#b");
      await tab.waitForFunction("log.length");
    },
    check: (spec) => {
      assertLike(spec.console.filter(({ text }) => /loading|careful/.test(text)), [
        { step: 0, level: "log", text: "loading 1" },
        { step: 1, level: /^warn/, text: "careful" },
      ]);
      assertLike(spec.pageErrors, [having({ step: 1, message: /thrown/ }), having({ message: /rejected/ })]);
    },
  },
  {
    name: "a call still running at the end fails the spec with its line",
    page: "",
    spec: `await tab.goto("{{here}}");\ntab.click("#never");\nreturn "done";`,
    fails: /await/,
    check: ({ error }) => assert.equal(error.line, 2),
  },
  {
    name: "a call that was not awaited fails the spec even if it would have worked",
    page: "<button>Go</button>",
    spec: `await tab.goto("{{here}}");\n\ntab.click("button");`,
    fails: /await/,
    check: ({ error }) => assert.equal(error.line, 3),
  },
  {
    name: "a call whose failure nobody caught fails the spec with its line",
    page: "",
    spec: `await tab.goto("{{here}}");\ntab.click("button[");\nawait tab.waitForText("never");`,
    fails: /button\[/,
    check: ({ error }) => assert.equal(error.line, 2),
  },
]);
