import assert from "node:assert/strict";
import { CMUX_LIMITS } from "../../src/tab/capabilities.ts";

Deno.test("the table in docs/reference/drivers.md is the capability table", () => {
  const page = Deno.readTextFileSync(new URL("../../docs/reference/drivers.md", import.meta.url));
  const section = page.split(/^## /m).find((text) => text.startsWith("What cmux cannot do"));
  const rows = section.split("\n").filter((line) => line.startsWith("|")).slice(2)
    .map((line) => line.split("|").slice(1, -1).map((cell) => cell.trim()));
  assert.deepEqual(
    rows,
    Object.values(CMUX_LIMITS).map((
      { name, methods, repl, reason, instead },
    ) => [name, methods, repl, reason, instead]),
  );
});
