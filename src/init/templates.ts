/** What `tabspec init` writes, by path. */
import { WORKFLOW } from "./workflow.ts";

export const WORKFLOW_FILE = ".github/workflows/tabspec.yml";

const CONFIG = `{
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

export const TEMPLATES: Record<string, string> = {
  "tabspec.json": CONFIG,
  "specs/first.spec.ts": SPEC,
  [WORKFLOW_FILE]: WORKFLOW,
};
