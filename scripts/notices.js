// The licences of the libraries whose code is in dist/.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const RULE = "=".repeat(80);

function readPackage(folder) {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  const by = author?.name ?? author?.replace(/\s*[<(].*/, "");
  const title = `${name} ${version}${license ? ` (${license})` : ""}${by ? `, by ${by}` : ""}`;
  return {
    title,
    text: texts.join("\n\n") ||
      "Its package has no licence file. The standard text of that licence applies, as given for others here.",
  };
}

/** puppeteer carries copies of other libraries, each with its licence in a first comment, which bundling drops. */
function readCopy(path) {
  const text = /^\/\*\*([^]*?)\*\//.exec(readFileSync(path, "utf8"))[1].trim();
  return { title: `${basename(path, ".js")}, as puppeteer-core carries it`, text };
}

/** @param {string[]} inputs The absolute paths of the bundled files that are not our own. */
export function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const copies = inputs.filter((path) => path.includes("/puppeteer-core/lib/third_party/"));
  const libraries = [...[...folders].map(readPackage), ...copies.map(readCopy)];
  const sections = libraries.map(({ title, text }) => `${RULE}\n${title}\n\n${text}\n`);
  return ["The files in this folder contain code from these libraries.\n", ...new Set(sections.sort())].join("\n");
}
