import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The README and the manual, as `{ name, text }`. */
export const PAGES = ["README.md", "CONTRIBUTING.md", ...globSync("docs/**/*.md", { cwd: ROOT }).sort()]
  .map((name) => ({ name, text: Deno.readTextFileSync(join(ROOT, name)) }));

export const GUIDES = PAGES.filter(({ name }) => name.startsWith("docs/guide/"));

/** The fenced blocks of a page, as `{ page, place, language, code }`. */
export function blocksIn({ name, text }) {
  return [...text.matchAll(/^```(.*)\n([^]*?)^```$/gm)].map((match) => ({
    page: name,
    place: `${name}:${text.slice(0, match.index).split("\n").length}`,
    language: match[1],
    code: match[2],
  }));
}

/** The blocks in `language` outside the guides, which are played as a whole. */
export function examplesIn(language) {
  return PAGES.filter((page) => !GUIDES.includes(page)).flatMap(blocksIn).filter((block) =>
    block.language === language
  );
}
