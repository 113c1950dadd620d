import { assert, test } from "playwright-test/taps";
import { prepareFill, selectOptions, toggleOf } from "./fields.ts";

function render(html) {
  document.body.innerHTML = html;
  return document.body.firstElementChild;
}

test("fill refuses what the field could not hold, and leaves it as it was", () => {
  const cases = [
    ["<input value=old readonly>", "new", /read-only/],
    ["<input value=old maxlength=3>", "long", /maxlength is 3/],
    ["<input value=1 type=number>", "abc", /not a number/],
    ["<input value=2030-01-01 type=date>", "31/01/2030", /not a value/],
    ["<select><option>old</select>", "old", /not a text field/],
  ];
  for (const [html, value, refusal] of cases) {
    const field = render(html);
    const before = field.value;
    assert.throws(() => prepareFill(field, value), refusal);
    assert.equal(field.value, before);
  }
});

test("select takes a value before another option's label", async () => {
  const select = render("<select><option value=a>b<option value=b>c</select>");
  assert.deepEqual([await selectOptions(select, ["b"]), await selectOptions(select, [{ label: "b" }])], [["b"], ["a"]]);
  assert.match(await selectOptions(select, ["z"]).catch(String), /no option "z"/);
});

test("a checkbox that is styled away is clicked through its label", () => {
  const label = render("<label><input type=checkbox checked hidden> Agree</label>");
  const { toggle, surface, checked } = toggleOf(label);
  assert.deepEqual([toggle.localName, surface.localName, checked], ["input", "label", true]);
});
