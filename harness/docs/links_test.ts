import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { globSync } from "tinyglobby";
import { PAGES, ROOT } from "./pages.ts";

const read = (name) => Deno.readTextFileSync(join(ROOT, name));
const withoutCode = (text) => text.replace(/^```.*?^```$/gms, "");

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(text) {
  return [...withoutCode(text).matchAll(/^#+ (.*)$/gm)]
    .map(([, heading]) => heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
}

const leadsNowhere = ({ to, anchor }) =>
  !existsSync(join(ROOT, to)) || Boolean(anchor && !anchorsOf(read(to)).includes(anchor));

const LINKS = PAGES.flatMap(({ name, text }) =>
  [...withoutCode(text).replace(/`[^`\n]*`/g, "").matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
    .map(([, path, anchor]) => ({ from: name, to: path ? normalize(join(dirname(name), path)) : name, anchor }))
);

Deno.test("every link in the manual leads to a file, and to a heading in it", () => {
  assert(LINKS.length > PAGES.length);
  assert.deepEqual(LINKS.filter(leadsNowhere), []);
});

Deno.test("every page that a message, a comment or a script names is there, with its heading", () => {
  const sources = ["{bench,bin,harness,scripts,specs,src,types}/**/*.{ts,js}", ".ci/*", "*.json"];
  const mentions = globSync(sources, { cwd: ROOT, dot: true, ignore: "package-lock.json" }).flatMap((from) =>
    [...read(from).matchAll(/\b(docs\/[\w/-]+\.md|CONTRIBUTING\.md)(?:#([\w-]+))?/g)]
      .map(([, to, anchor]) => ({ from, to, anchor }))
  );
  assert(mentions.some(({ from }) => from.startsWith("src/")));
  assert.deepEqual(mentions.filter(leadsNowhere), []);
});

Deno.test("every page can be reached from the README", () => {
  const reached = new Set(["README.md"]);
  for (const page of reached) for (const { from, to } of LINKS) if (from === page) reached.add(to);
  assert.deepEqual(PAGES.map(({ name }) => name).filter((name) => !reached.has(name)), []);
});
