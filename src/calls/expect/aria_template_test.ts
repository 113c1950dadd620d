import assert from "node:assert/strict";
import { matchesTemplate, parseTemplate } from "./aria_template.ts";

const node = (role, name = "", children = [], states = []) => ({ role, name, states, properties: {}, children });
const PAGE = [node("main", "", [
  node("textbox", "Mail", [], ["invalid"]),
  node("paragraph", "", ["two lines"]),
  node("list", "", [node("listitem", "", ["1.50"]), node("listitem", "", ["null"])]),
  "42",
])];

// Whatever replaces our parser and matcher has to take these too.
Deno.test("a template may use all of YAML, keeps numbers as written, and matches at any depth", () => {
  const pairs = [
    ["- textbox [invalid]", "- paragraph [invalid]"],
    ['- textbox "Mail" [ref=e5]', '- textbox "Name" [ref=e5]'],
    ["- listitem: 1.50", "- listitem: 1.5"],
    ["- listitem: null", "- listitem: true"],
    ["- text: 42", "- text: 4"],
    ["- paragraph: |\n    two\n    lines", "- paragraph: |\n    two\n    words"],
    ["- list: [listitem, listitem]", "- list: [listitem, listitem, listitem]"],
    ["- list: # of prices", "- table: # of prices"],
  ];
  for (const pair of pairs) {
    assert.deepEqual(pair.map((text) => matchesTemplate(PAGE, parseTemplate(text))), [true, false], pair[0]);
  }
});
