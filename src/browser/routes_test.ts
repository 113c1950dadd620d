import assert from "node:assert/strict";
import { Routes } from "./routes.ts";

Deno.test("a tab's routes are asked before its context's, and the latest of each first", () => {
  const routes = new Routes();
  for (const [owner, pattern] of [["tab", "a"], ["context", "b"], ["tab", "c"], ["context", "d"]]) {
    routes.add({ owner, pattern });
  }
  const asked = routes.inOrder;
  routes.remove(({ owner }) => owner === "tab");
  assert.deepEqual([asked, routes.inOrder].map((list) => list.map(({ pattern }) => pattern).join("")), ["cadb", "db"]);
});
