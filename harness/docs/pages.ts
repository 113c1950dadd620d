import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The README and the manual, as `{ name, text }`. */
export const PAGES = ["README.md", "CONTRIBUTING.md", ...globSync("docs/**/*.md", { cwd: ROOT }).sort()]
  .map((name) => ({ name, text: Deno.readTextFileSync(join(ROOT, name)) }));

/** The fenced blocks in `language`, as `{ page, place, code }`. */
export function examplesIn(language) {
  return PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].filter(([, written]) => written === language).map((match) => ({
      page: name,
      place: `${name}:${text.slice(0, match.index).split("\n").length}`,
      code: match[2],
    }))
  );
}
