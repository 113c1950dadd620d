/** `npm run docs`: writes the files that follow from the tables of settings, commands and calls. */
import { generateFiles, ROOT } from "./generated.ts";

for (const [path, text] of Object.entries(await generateFiles())) {
  if (Deno.readTextFileSync(new URL(path, ROOT)) === text) continue;
  Deno.writeTextFileSync(new URL(path, ROOT), text);
  console.log(`Wrote ${path}`);
}
