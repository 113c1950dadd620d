import assert from "node:assert/strict";
import { topicOf } from "../evidence/step_traits.ts";
import { DIALECTS } from "./dialects.ts";

const CALLS = Object.entries(DIALECTS).flatMap(([dialect, { members }]) =>
  Object.entries(members).flatMap(([kind, calls]) =>
    Object.entries(calls).map(([name, call]) => ({ ...call, dialect, call: `${kind}.${name}` }))
  )
);
const namesWhere = (test) =>
  [...new Set(CALLS.filter(test).map(({ call }) => call.replace(/^\w+\./, "")))].sort().join(" ");

Deno.test("the calls that enter text say so, since that is what hides a password", () => {
  assert.equal(
    namesWhere(({ enters }) => enters),
    "fill keyDown keyUp keyboard.down keyboard.insertText keyboard.press keyboard.sendCharacter keyboard.type keyboard.up press pressSequentially type",
  );
});

Deno.test("a step that 0.1.0 stored counts in a digest as the same call does now", () => {
  const isCounted = (topic) => topic && !["fieldValue", "pageData", "retrying", "history"].includes(topic);
  // Those for cookies give nothing, so there is no result to count. 0.1.0 did not have the others.
  const differing = namesWhere((step) =>
    topicOf({ call: step.call }) !== (isCounted(step.about) ? step.about : undefined)
  );
  assert.equal(differing, "ariaSnapshotJSON box deleteCookie pdf setCookie setCookies");
});

Deno.test("every matcher asserts, and nothing else does", () => {
  assert.equal(namesWhere(({ call, effect }) => call.includes(".expect.") !== (effect === "asserts")), "");
});
