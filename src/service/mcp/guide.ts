/** What the server tells an agent is docs/reference/agent-instructions.md itself, so the two cannot drift apart. */
import { dirname, join } from "node:path";
import { assetPath } from "../../base/assets.ts";

export interface Guide {
  whole: string;
  /** The text under a heading. */
  section(title: string): string;
}

export async function readGuide(): Promise<Guide> {
  const whole = await Deno.readTextFile(
    join(dirname(assetPath("sandbox.js")), "../docs/reference/agent-instructions.md"),
  );
  const sections = whole.split(/^## /m);
  return {
    whole,
    section(title) {
      const found = sections.find((text) => text.startsWith(`${title}\n`));
      if (!found) throw new Error(`The guide for agents has no section "${title}"`);
      return found.slice(title.length).trim();
    },
  };
}
