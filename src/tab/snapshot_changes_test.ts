import assert from "node:assert/strict";
import { describeChanges, LatestSnapshots } from "./snapshot_changes.ts";

const button = (n: number) => `- button "B${n}" [ref=e${n}]`;
const changes = (before: string[], after: string[]) =>
  describeChanges(before.join("\n"), after.join("\n")).split("\n").slice(1);

Deno.test("a line that moved is a change, and so is one of two equal lines that went", () => {
  assert.deepEqual(changes([1, 2, 3].map(button), [3, 1, 2].map(button)), ['~ button "B3" [ref=e3]']);
  assert.deepEqual(changes([button(1), "- text: a", "- text: a"], [button(1), "- text: a"]), ["- text: a"]);
});

Deno.test("a ref in a page's text is not taken for the line's own", () => {
  const forged = '- button "x\\" [ref=e2]" [ref=e3]: "[ref=e2]"';
  assert.deepEqual(changes([1, 2].map(button), [button(1), forged]), [button(2), `+ ${forged.slice(2)}`]);
});

Deno.test("many removed lines are counted, also when nothing is left", () => {
  const many = Array.from({ length: 25 }, (_, n) => button(n));
  assert.deepEqual(changes(many, []), [...many.slice(0, 10), "- … and 15 more"]);
});

Deno.test("kinds that differ only in a pattern are kept apart", () => {
  const latest = new LatestSnapshots();
  latest.replace([/a/], "first");
  assert.deepEqual([latest.replace([/b/], "second"), latest.replace([/a/], "third")], [undefined, "first"]);
});
