import assert from "node:assert/strict";
import { assertLike, having } from "../support/expect.ts";
import { attachment, BINARY, json, slow } from "../support/routes.ts";
import { responseTo, stepOf } from "../support/run_folder.ts";
import { conformance, failedAtOnce } from "./suite.ts";

const dialogs = `<button id=a onclick="alert('Hello'); log.push('after')">A</button>
  <button id=c onclick="log.push(confirm('Sure?'))">C</button>
  <button id=p onclick="log.push(prompt('Name?', 'nobody'))">P</button>`;
const popups = {
  page: `<title>Opener</title><a href=popup target=_blank>Link</a><button onclick="window.open('popup')">Open</button>`,
  routes: {
    popup: `<title>Popup</title><input id=code><button id=done onclick="opener.log.push(code.value)">Done</button>
      <script>var early = fetch("api").then((r) => r.json())</script>`,
    api: json("early"),
  },
};
const downloads = {
  page: `<a id=file href=file>File</a><a id=made download=made.json>Made</a>
    <script>made.href = URL.createObjectURL(new Blob(['{"a":"é"}']))</script>`,
  routes: { file: attachment("report.bin", BINARY) },
};

conformance("windows", [
  {
    name: "a click that opens a dialog returns, and the dialog is dismissed and recorded",
    page: dialogs,
    spec: async ({ tab, log }) => {
      for (const id of ["#a", "#c", "#p"]) await tab.click(id);
      return [await log(), (await tab.dialogs())[1]];
    },
    value: [["after", false, null], having({ type: "confirm", message: "Sure?", accepted: false })],
    check: (spec) =>
      assert.deepEqual(spec.dialogs.map(({ step, type, message }) => [step, type, message]), [
        [1, "alert", "Hello"],
        [2, "confirm", "Sure?"],
        [3, "prompt", "Name?"],
      ]),
  },
  {
    name: "the dialog policy answers later dialogs, also after a navigation",
    page: dialogs,
    spec: async ({ tab, log }) => {
      await tab.setDialogPolicy("accept", { promptText: "typed" });
      await tab.reload();
      await tab.click("#c");
      await tab.click("#p");
      const seen = await tab.waitForDialog();
      await tab.setDialogPolicy("dismiss");
      await tab.click("#c");
      return [await log(), typeof seen.message === "function" ? seen.message() : seen.message];
    },
    value: [[true, "typed", false], "Name?"],
    check: (spec) => assertLike(spec.dialogs[1], having({ accepted: true, promptText: "typed" })),
  },
  {
    name: "a dialog during loading does not hold up goto",
    page: `<script>log.push(confirm("Early?"))</script>`,
    spec: ({ log }) => log(),
    value: [false],
    check: (spec) => assertLike(spec.dialogs, [having({ step: 0, message: "Early?" })]),
  },
  {
    name: "a dialog handler answers one by one",
    page: dialogs,
    spec: async ({ tab, log }) => {
      const seen = [];
      tab.on("dialog", (dialog) => {
        seen.push([dialog.type(), dialog.message(), dialog.defaultValue()]);
        return [() => dialog.accept("typed"), () => dialog.accept(), () => dialog.dismiss()][seen.length - 1]();
      });
      for (const id of ["#p", "#c", "#c"]) await tab.click(id);
      return [await log(), seen[0]];
    },
    value: [["typed", true, false], ["prompt", "Name?", "nobody"]],
  },
  {
    name: "a dialog handler that gives no answer does not hang the click",
    page: dialogs,
    spec: async ({ tab, log }) => {
      tab.on("dialog", () => {});
      await tab.click("#c");
      return await log();
    },
    value: [false],
  },
  {
    name: "leaving a page that asks first is allowed",
    page: `<button onclick="onbeforeunload = (event) => event.preventDefault()">Edit</button>`,
    routes: { next: "<title>Next</title>" },
    spec: async ({ tab, here }) => {
      await tab.click("button");
      await tab.goto(`${here}next`);
      return await tab.title();
    },
    value: "Next",
  },
  {
    name: "a click that opens a popup returns, and the tab goes on",
    ...popups,
    spec: async ({ tab, clicks }) => {
      await tab.click("button");
      await tab.click("a");
      return [await tab.title(), (await clicks()).length];
    },
    value: ["Opener", 2],
  },
  {
    name: "a popup is a tab that talks to its opener and is recorded from its start",
    ...popups,
    spec: async ({ tab, browser, log }) => {
      const [popup] = await Promise.all([tab.waitForPopup(), tab.click("button")]);
      await popup.fill("#code", "1234");
      await popup.click("#done");
      return [await popup.evaluate("early"), popup.url(), await log(), (await browser.pages()).length];
    },
    value: ["early", /popup$/, ["1234"], 2],
    check: (spec, run) => {
      // On cmux our scripts race with the popup's own, and the record says so.
      if (spec.cmuxWay) assertLike(spec.notes, [/popup's very first/]);
      else assert.equal(run.blobText(responseTo(spec, "/api").body), '"early"');
      assert(spec.steps.find(({ call }) => call.endsWith(".fill")).on, "The step names the popup");
    },
  },
  {
    name: "click, then wait finds a link's popup, and a closed popup fails at once",
    ...popups,
    spec: async ({ tab, failure }) => {
      await tab.click("a");
      const popup = await tab.waitForPopup();
      const title = await popup.title();
      await popup.close();
      return [title, await failure(() => popup.click("#done")), await tab.title()];
    },
    value: ["Popup", /closed/, "Opener"],
    check: failedAtOnce,
  },
  {
    name: "a click that closes its own popup returns",
    ...popups,
    routes: { popup: `<button onclick="opener.log.push('bye'); window.close()">Close</button>` },
    spec: async ({ tab }) => {
      await tab.click("button");
      await (await tab.waitForPopup()).click("button");
      return await tab.waitForFunction("log[0]");
    },
    value: "bye",
  },
  {
    name: "a download gives its name and bytes, is saved on request and is recorded",
    ...downloads,
    spec: async ({ tab }) => {
      const [download] = await Promise.all([tab.waitForDownload(), tab.click("#file")]);
      await download.saveAs("saved/copy.bin");
      return [download.url(), download.suggestedFilename(), [...await download.bytes()], tab.url()];
    },
    value: [/\/file$/, "report.bin", [...BINARY], /\/$/],
    check: (spec, run) => {
      assertLike(spec.downloads, [having({ step: stepOf(spec, "tab.click").index, filename: "report.bin" })]);
      assert.deepEqual(run.blob(spec.downloads[0].body), BINARY);
      assert.deepEqual(Deno.readFileSync(run.project.path("saved/copy.bin")), BINARY);
    },
  },
  {
    name: "click, then wait finds a download that the page made itself",
    ...downloads,
    spec: async ({ tab }) => {
      await tab.click("#made");
      const download = await tab.waitForDownload();
      return [download.suggestedFilename(), await download.text(), await download.json()];
    },
    value: ["made.json", '{"a":"é"}', { a: "é" }],
  },
  {
    name: "a download that the browser tells of late belongs to the click that asked for it",
    page: "<a href=late download=late.json>Late</a>",
    routes: { late: slow(json("late")) },
    spec: async ({ tab }) => {
      await tab.click("a");
      return await (await tab.waitForDownload()).json();
    },
    value: "late",
    check: (spec) => assertLike(spec.downloads, [having({ step: stepOf(spec, "tab.click").index })]),
  },
  {
    name: "waits for a dialog, a popup or a download fail when none comes",
    page: "",
    spec: ({ tab, soon, failure }) =>
      Promise.all([tab.waitForDialog(soon), tab.waitForPopup(soon), tab.waitForDownload(soon)].map(failure)),
    value: [/dialog/i, /popup/i, /download/i],
  },
]);
