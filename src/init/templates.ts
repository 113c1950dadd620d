/** What `tabspec init` writes, by path. */
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { WORKFLOW } from "./workflow.ts";

export const WORKFLOW_FILE = ".github/workflows/tabspec.yml";
const SCHEMA_FILE = "node_modules/tabspec/dist/tabspec.schema.json";

const config = (schema: string) =>
  `{
  "$schema": "${schema}",
  // Say where your site is, with one of these:
  // "webServer": { "command": "npm run dev", "url": "http://localhost:3000" },
  // "baseUrl": "http://localhost:3000",
  // "site": "public",
  "specs": ["specs"]
}
`;

const SPEC = `import type {} from "tabspec"; // Lets an editor complete tab, page and expect.

// This page needs no server. Once tabspec.json names your site, start with: await tab.goto("/");
const html = \`<label>Name <input id="who"></label>
<button onclick="greeting.textContent = 'Hello, ' + who.value">Greet</button>
<p id="greeting" role="status"></p>\`;
await tab.goto(\`data:text/html,\${encodeURIComponent(html)}\`);

await page.getByLabel("Name").fill("world");
await page.getByRole("button", { name: "Greet" }).click();
await expect(page.getByRole("status")).toHaveText("Hello, world");
`;

/** The installed schema, which in a monorepo is in a folder above. If there is none yet, where npm will put it. */
function schemaPath(folder: string): string {
  for (let at = folder; at !== dirname(at); at = dirname(at)) {
    if (existsSync(join(at, SCHEMA_FILE))) return `${relative(folder, at) || "."}/${SCHEMA_FILE}`;
  }
  return `./${SCHEMA_FILE}`;
}

export function templatesFor(folder: string): Record<string, string> {
  return { "tabspec.json": config(schemaPath(folder)), "specs/first.spec.ts": SPEC, [WORKFLOW_FILE]: WORKFLOW };
}
