import assert from "node:assert/strict";
import { Volatile } from "../volatile.ts";
import { narrowRules } from "./narrow_rules.ts";

const rulesFor = (a, b, kind = "body") => narrowRules([a, b], kind).rules.map(({ rule }) => rule);

Deno.test("rules learnt from two versions cover a third, and not a change beside it", () => {
  const kinds = [
    ["9f86d081884c7d65", "2c26b46b68ffc68f", "fcde2b2edba56bf4"],
    ["kX9_wQ2mLp7ZrT4vB1nY", "Zq3-Rt8uWm1KxC5bN7jV", "a+/9PbQ2mLp7ZrT4vB1n"],
    [
      "3b241101-e2bb-4255-8caf-4136c566a962",
      "3b241101-58cc-4372-a567-0e02b2c3d479",
      "f47ac10b-58cc-4372-a567-0e02b2c3d479",
    ],
    ["2026-01-02T03:04:05.678Z", "2026-01-02T03:04:05.901Z", "2027-11-12T13:14:15Z"],
    ["Fri, 02 Jan 2026 03:04:05 GMT", "Fri, 02 Jan 2026 03:04:09 GMT", "Sun, 01 Feb 2026 00:00:00 GMT"],
    ["3ms", "12ms", "1.5s"],
    ["41", "42", "100"],
  ];
  for (const [a, b, c] of kinds) {
    const page = (value, price = 40) =>
      `<p>Price: ${price}</p><input name="stamp" value="${value}"><p>Left: ${price}</p>`;
    const volatile = new Volatile(rulesFor(page(a), page(b)));
    const counted = (text) => volatile.body(text, { url: "{base}/" }, false);
    assert.equal(counted(page(c)), counted(page(a)), a);
    assert.notEqual(counted(page(a, 45)), counted(page(a)), a);
  }
});

Deno.test("a value that has a name gets a rule by that name", () => {
  assert.deepEqual(rulesFor(`{"n":3,"rows":[{"id":10}]}`, `{"n":3,"rows":[{"id":11}]}`), [{ json: "rows.*.id" }]);
  assert.deepEqual(rulesFor("{base}/a?page=1&_=1767225600000", "{base}/a?page=1&_=1767225600001", "url"), [{
    param: "_",
  }]);
  assert.deepEqual(rulesFor("user=ada&_csrf=9f86d081884c", "user=ada&_csrf=2c26b46b68ff", "form"), [{
    param: "_csrf",
  }]);
  assert.deepEqual(rulesFor("{base}/notes/7/edit", "{base}/notes/8/edit", "url").length, 1);
});

Deno.test("elements in no fixed order get a rule for their order alone", () => {
  const icons = (...names) =>
    `<b>x</b>${names.map((name) => `<svg id="icon-${name}"><path d="M${name.length} 1h22"/></svg>`).join("")}`;
  assert.deepEqual(rulesFor(icons("folder", "file"), icons("file", "folder")), [{
    anyOrder: `<svg id="icon-f[^]*?</svg>`,
  }]);
});

Deno.test("words, a longer list and a bare number get no rule", () => {
  for (const [a, b] of [["It is sunny", "It is rainy"], ["<li>a1b2", "<li>c3d4<li>a1b2"], ["12", "13"]]) {
    const { rules, other } = narrowRules([a, b], "step");
    assert.deepEqual([rules, !!other], [[], true], a);
  }
});
