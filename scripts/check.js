// `npm run check`: format and lint for all code, types for the source. Tests and specs are not type-checked.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { denoPath, root, run } from "./child.js";
import { installDependencies } from "./set_up.js";

await installDependencies();

const sources = readdirSync(join(root, "src"), { recursive: true })
  .filter((name) => name.endsWith(".ts") && !name.endsWith("_test.ts"))
  .map((name) => join("src", name));
// It holds the library's declarations against the source.
sources.push("harness/library/drift.ts", "scripts/docs/main.ts");

for (const args of [["fmt", "--check"], ["lint"], ["check", "--quiet", ...sources]]) {
  console.error(`deno ${args[0]}`);
  if (await run(denoPath(), args) !== 0) process.exitCode = 1;
}
