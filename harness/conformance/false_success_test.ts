import { conformance } from "./suite.ts";

conformance("false_success", [
  {
    name: "a name or text that only resembles the wanted one is not clicked",
    page: `<button id=no>Don't save</button><button id=all>Delete all</button><button id=un>Unsubscribe</button>`,
    spec: async ({ tab, queued, failure, clicks }) => {
      const selectors = ["aria/Save", "text/Save", "aria/Delete", "text/Subscribe"];
      return [await Promise.all(selectors.map((selector) => failure(tab.click(selector, queued)))), await clicks()];
    },
    value: [[/no element/, /no element/, /no element/, /no element/], []],
  },
  {
    name: "the text of an option that is not selected is not shown, and clicking it points to select",
    page: `<select id=fruit><option>Apple<option>Banana</select><h2 style="text-transform: uppercase">welcome</h2>`,
    spec: async ({ tab, soon, failure }) => {
      await tab.waitForText(await tab.text("h2"));
      return [await failure(tab.click("text/Banana", soon)), await tab.isVisible("text/Banana")];
    },
    value: [/tab\.select\("#fruit"/, false],
  },
  {
    name: "fill and select fail when the page undoes them, and type refuses a date",
    page: `<div id=rich contenteditable onbeforeinput="event.preventDefault()">old</div>
      <input id=fixed value=old oninput="this.value = 'old'"><input id=day type=date>
      <select onchange="this.value = 'a'"><option>a<option>b</select>`,
    spec: async ({ tab, failure }) => [
      await failure(tab.fill("#rich", "new")),
      await failure(tab.fill("#fixed", "new")),
      await failure(tab.select("select", "b")),
      await failure(tab.type("#day", "2030-01-15")),
    ],
    value: [/undid/, /undid/, /undid/, /tab\.fill/],
  },
  {
    name: "scrolling what cannot scroll and clicking off screen fail",
    page: "<p>Short</p>",
    spec: async ({ tab, page, soon, failure }) => [
      await failure(tab.scroll(0, 500, { selector: "p", ...soon })),
      await failure(page.mouse.click(5000, 10)),
    ],
    value: [/nothing to scroll/, /outside the viewport/],
  },
]);
