import assert from "node:assert/strict";
import { generateFiles, ROOT } from "../../scripts/docs/generated.ts";

Deno.test("the reference and the config's types say what the tables do", async () => {
  const files = Object.entries(await generateFiles());
  assert.equal(files.length, 4);
  const stale = files.filter(([path, text]) => Deno.readTextFileSync(new URL(path, ROOT)) !== text);
  assert.deepEqual(stale.map(([path]) => `${path} is stale. Run: npm run docs`), []);
});
