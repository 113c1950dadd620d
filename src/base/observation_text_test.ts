import assert from "node:assert/strict";
import { observationText } from "./observation_text.ts";

const field = { id: 1, role: "textbox", name: "Email", value: "a\nb", states: ["invalid"], error: "Taken" };
const button = { id: 2, role: "button", name: "Save", value: undefined, states: [] };
const observation = {
  url: "http://app.test/",
  title: "Join",
  viewport: { width: 1280, height: 720, deviceScaleFactor: 1 },
  scroll: { x: 0, y: 0, width: 1280, height: 720, scrollWidth: 1280, scrollHeight: 900 },
  elements: [field, button],
};

Deno.test("an observation, or some of its elements, prints as a line for each", () => {
  assert.deepEqual(observationText(observation)?.split("\n"), [
    '"Join" at http://app.test/, showing 0-720 of 900 px',
    'e1 textbox "Email" [invalid] value="a\\nb" error="Taken"',
    'e2 button "Save"',
  ]);
  assert.equal(observationText([button]), 'e2 button "Save"');
});

Deno.test("a value that holds anything more is left to be printed whole", () => {
  for (const value of [{ ...observation, mine: 1 }, [{ ...button, mine: 1 }], [], "text", null]) {
    assert.equal(observationText(value), undefined);
  }
});
