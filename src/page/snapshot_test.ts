import { assert, test } from "playwright-test/taps";
import { observe } from "./observe.ts";
import { snapshot } from "./snapshot.ts";

const PAGE = `<h1>Shop</h1><p>Total: 3</p><input aria-label=Password type=password value=secret>
  <label><input type=checkbox checked> Gift</label><button hidden>Ghost</button>`;

test("observe lists the controls, and keeps their ids when the page grows", () => {
  document.body.innerHTML = PAGE;
  const first = observe(document.body, {}, 1);
  assert.deepEqual(first.entries.map(({ role, name, states }) => [role, name, states]), [
    ["textbox", "Password", []],
    ["checkbox", "Gift", ["checked"]],
  ]);
  document.body.insertAdjacentHTML("afterbegin", "<a href=#>New</a>");
  const second = observe(document.body, {}, first.nextRef).entries.map(({ id }) => id);
  assert.deepEqual(second, [first.nextRef, ...first.entries.map(({ id }) => id)]);
});

test("a snapshot is YAML with refs, and shows no password", () => {
  document.body.innerHTML = PAGE;
  const lines = snapshot(document.body, {}, 100).lines.map(({ text }) => text);
  assert.deepEqual(lines, [
    '- heading "Shop" [level=1] [ref=e100]',
    '- paragraph [ref=e101]: "Total: 3"',
    '- textbox "Password" [ref=e102]: "••••••••"',
    '- checkbox "Gift" [checked] [ref=e103]',
    "- text: Gift",
  ]);
});

test("a few of many clickable cells that say nothing stand for the rest", () => {
  document.body.innerHTML = '<i class="day" style="display: block; height: 4px; cursor: pointer"></i>'.repeat(30);
  const lines = snapshot(document.body, {}, 200).lines.map(({ text }) => text);
  assert.deepEqual([lines.length, lines.at(-1)], [8, '- generic "and 22 more like it" [ref=e207]']);
});
