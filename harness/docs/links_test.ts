import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { PAGES, ROOT } from "./pages.ts";

const withoutCode = (text) => text.replace(/^```.*?^```$/gms, "");

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(text) {
  return [...withoutCode(text).matchAll(/^#+ (.*)$/gm)]
    .map(([, heading]) => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

const LINKS = PAGES.flatMap(({ name, text }) =>
  [...withoutCode(text).replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
    .map(([, path, anchor]) => ({ from: name, to: path ? normalize(join(dirname(name), path)) : name, anchor }))
);

Deno.test("every link in the manual leads to a file, and to a heading in it", () => {
  const leadsSomewhere = ({ to, anchor }) =>
    existsSync(join(ROOT, to)) && (!anchor || anchorsOf(Deno.readTextFileSync(join(ROOT, to))).includes(anchor));
  assert(LINKS.length > PAGES.length);
  assert.deepEqual(LINKS.filter((link) => !leadsSomewhere(link)), []);
});

Deno.test("the README links to every page", () => {
  const linked = ["README.md", ...LINKS.filter(({ from }) => from === "README.md").map(({ to }) => to)];
  assert.deepEqual(PAGES.map(({ name }) => name).filter((name) => !linked.includes(name)), []);
});
