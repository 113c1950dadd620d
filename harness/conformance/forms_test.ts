import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { build, stop } from "esbuild";
import { all, having } from "../support/expect.ts";
import { BINARY, script } from "../support/routes.ts";
import { digestOf } from "../support/run_folder.ts";
import { conformance, fixture } from "./suite.ts";

const { outputFiles: [reactBundle] } = await build({
  entryPoints: [fileURLToPath(new URL("../../fixtures/conformance/react_form.js", import.meta.url))],
  bundle: true,
  minify: true,
  write: false,
});
await stop();

const react = {
  page: `<div id=root></div><script src=app.js></script>`,
  routes: { "app.js": script(reactBundle.text) },
};
const sizes = `<select id=size onchange="log.push(value)"><option value=s>Small<option value=m>l<option value=l>Large
  <option value=x disabled>Sold out</select>`;

conformance("forms", [
  {
    name: "fill, select and check reach the state of React-controlled inputs",
    ...react,
    spec: async ({ tab }) => {
      await tab.fill("#name", "new");
      await tab.fill("#notes", "two\nlines");
      await tab.fill("#day", "2024-02-29");
      await tab.fill("#time", "13:45");
      await tab.select("#size", "l");
      await tab.check("#agreed");
      return JSON.parse(await tab.text("#state"));
    },
    value: { name: "new", notes: "two\nlines", day: "2024-02-29", time: "13:45", size: "l", agreed: true },
  },
  {
    name: "fill with an empty string clears React's state, and type appends to it",
    ...react,
    spec: async ({ tab }) => {
      await tab.fill("#day", "2024-02-29");
      await tab.fill("#day", "");
      await tab.fill("#name", "");
      await tab.type("#notes", "er one");
      return JSON.parse(await tab.text("#state"));
    },
    value: having({ name: "", day: "", notes: "older one" }),
  },
  {
    name: "fill and type reach the model of a rich editor",
    page: fixture("model_editor.html"),
    spec: async ({ tab }) => {
      await tab.fill("#editor", "new");
      const filled = await tab.evaluate("model");
      await tab.type("#editor", "er");
      const typed = await tab.evaluate("model");
      await tab.fill("#editor", "");
      return [filled, typed, await tab.evaluate("model")];
    },
    value: ["new", "newer", ""],
  },
  {
    name: "fill replaces the content of every kind of field",
    page: `<input id=number type=number value=1><input id=email type=email value=x@y.test>
      <input id=password type=password value=old><input id=range type=range><input id=color type=color>
      <input id=month type=month><input id=moment type=datetime-local><div id=rich contenteditable><b>a</b><p>b</div>
      <script>oninput = (e) => log.includes(e.target.id) || log.push(e.target.id)</script>`,
    spec: async ({ tab, log }) => {
      const values = {
        number: "42.5",
        email: "a@b.test",
        password: "größer 日本 🙂",
        range: "70",
        color: "#ff8800",
        month: "2024-02",
        moment: "2024-02-29T13:45",
      };
      for (const [id, value] of Object.entries(values)) {
        await tab.fill(`#${id}`, value);
        assert.equal(await tab.value(`#${id}`), value);
      }
      await tab.fill("#rich", "plain");
      return [await tab.text("#rich"), await log()];
    },
    value: ["plain", ["number", "email", "password", "range", "color", "month", "moment", "rich"]],
  },
  {
    name: "fill fails on a value that the field cannot hold",
    page: `<input id=day type=date><input id=amount type=number>`,
    spec: async ({ tab, soon, failure }) => [
      await failure(tab.fill("#day", "next Tuesday", soon)),
      await failure(tab.fill("#amount", "many", soon)),
    ],
    value: [/date/, /number/],
  },
  {
    name: "fill and type fail on a disabled or read-only field, and touch no field",
    page: `<input id=a value=a disabled><input id=b value=b readonly><input id=c value=c>`,
    spec: async ({ tab, soon, failure }) => {
      await tab.focus("#c");
      const calls = ["fill", "type"].flatMap((call) => ["#a", "#b"].map((id) => failure(tab[call](id, "x", soon))));
      return [await Promise.all(calls), await tab.evaluate(() => a.value + b.value + c.value)];
    },
    value: [[/disabled/, /read-?only/i, /disabled/, /read-?only/i], "abc"],
  },
  {
    name: "fill on a select points to select, and fails on what is no field",
    page: `${sizes}<p id=words>Words</p>`,
    spec: async ({ tab, soon, failure }) => [
      await failure(tab.fill("#size", "l", soon)),
      await failure(tab.fill("#words", "x", soon)),
      await tab.value("#size"),
      await tab.text("#words"),
    ],
    value: [/select\(/, /fill/, "s", "Words"],
  },
  {
    name: "select takes values before labels, fires change and returns those selected",
    page: `${sizes}<select id=many multiple><option selected>a<option>b<option>c</select>`,
    spec: async ({ tab, log }) => [
      await tab.select("#size", "l"),
      await tab.select("#size", "Small"),
      await tab.select("#many", "b", "c"),
      await tab.evaluate(() => [...many.selectedOptions].map((option) => option.value)),
      await log(),
    ],
    value: [["l"], ["s"], ["b", "c"], ["b", "c"], ["l", "s"]],
  },
  {
    name: "select fails on an unknown value, listing the choices, and on a disabled option",
    page: sizes,
    spec: async ({ tab, queued, failure, log }) => [
      ...await Promise.all(["huge", "x"].map((value) => failure(tab.select("#size", value, queued)))),
      await tab.value("#size"),
      await log(),
    ],
    value: [all(/huge/, /Small/, /Large/), /disabled/, "s", []],
  },
  {
    name: "check and uncheck go through a click, and only when the state differs",
    page: `<input id=box type=checkbox><input id=radio type=radio>
      <div id=custom role=checkbox aria-checked=false onclick="this.ariaChecked = 'true'">Custom</div>`,
    spec: async ({ tab, clicks }) => {
      await tab.check("#box");
      await tab.check("#box");
      const checked = await tab.evaluate("box.checked");
      await tab.uncheck("#box");
      await tab.uncheck("#box");
      await tab.check("#radio");
      await tab.check("#custom");
      return [checked, await tab.evaluate("[box.checked, radio.checked]"), await clicks()];
    },
    value: [true, [false, true], ["box", "box", "radio", "custom"]],
  },
  {
    name: "check fails if the state did not change, or there is none",
    page: `<input id=box type=checkbox onclick="return false"><button id=plain>Plain</button>`,
    spec: async ({ tab, failure, clicks }) => [
      await failure(tab.check("#box", { timeout: 2000 })),
      await failure(tab.check("#plain", { timeout: 2000 })),
      await clicks(),
    ],
    value: [/change|still|stay/, /checkbox/, ["box"]],
  },
  {
    name: "focus and blur move the focus, and leaving a filled field fires change",
    page: `<input id=a onfocus="log.push('focus')" onblur="log.push('blur')" onchange="log.push('change')">`,
    spec: async ({ tab, log }) => {
      await tab.focus("#a");
      const active = await tab.evaluate("document.activeElement.id");
      await tab.type("#a", "x");
      await tab.blur("#a");
      return [active, await log()];
    },
    value: ["a", ["focus", "change", "blur"]],
  },
  {
    name: "uploadFile gives names and bytes to an input, hidden or through its label, and records the files",
    page: `<label id=pick>Pick <input id=many type=file multiple hidden onchange="log.push(files.length)"></label>`,
    files: { "uploads/note.txt": "hi", "uploads/raw.bin": BINARY },
    spec: async ({ tab, log }) => {
      await tab.uploadFile("#pick", "uploads/note.txt");
      await (await tab.waitFor("#many")).uploadFile("uploads/note.txt", "uploads/raw.bin");
      const files = await tab.evaluate(() =>
        Promise.all([...many.files].map(async (file) => [file.name, [...new Uint8Array(await file.arrayBuffer())]]))
      );
      return [files, await tab.evaluate("many.files[0].type"), await log()];
    },
    value: [[["note.txt", [104, 105]], ["raw.bin", [...BINARY]]], "text/plain", [1, 2]],
    check: ({ files }) =>
      assert.deepEqual(files.find(({ path }) => path === "uploads/raw.bin"), {
        path: "uploads/raw.bin",
        digest: digestOf(BINARY),
        size: BINARY.length,
        use: "upload",
      }),
  },
  {
    name: "uploadFile fails on a missing file, too many files or what is no file input",
    page: `<input id=one type=file><input id=words>`,
    files: { "uploads/note.txt": "hi" },
    spec: async ({ tab, soon, failure }) => [
      await failure(tab.uploadFile("#one", "uploads/absent.txt")),
      await failure(tab.uploadFile("#one", "uploads/note.txt", "uploads/note.txt")),
      await failure(tab.uploadFile("#words", "uploads/note.txt", soon)),
      await tab.evaluate("one.files.length"),
    ],
    value: [/absent\.txt/, /multiple|one file/, /file/, 0],
  },
]);
