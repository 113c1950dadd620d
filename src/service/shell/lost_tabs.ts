/** What a background process leaves for the next, so that a tab that went with it is not taken for a blank one. */
import type { Address } from "./address.ts";

const FORMAT = 1;

/** A tab's name, and why it is gone. */
export type LostTab = [name: string, why: string];

export function readLostTabs({ tabs }: Address): LostTab[] {
  try {
    const { format, lost } = JSON.parse(Deno.readTextFileSync(tabs));
    return format === FORMAT ? lost.map(([name, why]: unknown[]) => [String(name), String(why)]) : [];
  } catch {
    return [];
  }
}

export function writeLostTabs({ tabs }: Address, lost: LostTab[]): void {
  try {
    if (!lost.length) return Deno.removeSync(tabs);
    Deno.writeTextFileSync(`${tabs}.new`, JSON.stringify({ format: FORMAT, lost }));
    Deno.renameSync(`${tabs}.new`, tabs);
  } catch (error) {
    // There was none to remove, or the folder has been cleaned away.
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}
