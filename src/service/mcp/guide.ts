/** What the server tells an agent is the manual itself, so the two cannot drift apart. */
import { dirname, join } from "node:path";
import { assetPath } from "../../base/assets.ts";

/** Pages of docs/reference/, with what an agent finds in each. */
const RESOURCES = {
  "agent-instructions": "The instructions in full: scripts, saving, tabs and runs",
  "scripts": "Every call and selector that a script can use",
  "expect": "Every assertion",
};

export interface Guide {
  /** The text before the first section. Common clients cut it, and a tool's description, at 2,048 characters. */
  instructions: string;
  /** The text under a heading. */
  section(title: string): string;
  resources: { name: string; uri: string; description: string; read(): Promise<string> }[];
}

function readPage(name: string): Promise<string> {
  return Deno.readTextFile(join(dirname(assetPath("sandbox.js")), `../docs/reference/${name}.md`));
}

export async function readGuide(): Promise<Guide> {
  const [opening, ...sections] = (await readPage("agent-instructions")).split(/^## /m);
  return {
    instructions: opening!.trim(),
    section(title) {
      const found = sections.find((text) => text.startsWith(`${title}\n`));
      if (!found) throw new Error(`The guide for agents has no section "${title}"`);
      return found.slice(title.length).trim();
    },
    resources: Object.entries(RESOURCES).map(([name, description]) => (
      { name, uri: `tabspec://docs/${name}`, description, read: () => readPage(name) }
    )),
  };
}
