/** What a page must have done before a replay gives it something that its server sent unasked. */
import * as z from "zod";
import { Emitter } from "../../base/emitter.ts";

/** The `count`th write, or frame, to one address. */
export const cueSchema = z.object({ name: z.string(), count: z.number() });
export type Cue = z.infer<typeof cueSchema>;

/** @param method `SEND` for a frame. */
export function cueName(method: string, url: string): string {
  return `${method} ${url.split(/[?#]/)[0]}`;
}

/** Counts what has been done so far. */
export class Cues {
  readonly events: Emitter<{ given: Cue }> = new Emitter();
  readonly #counts = new Map<string, number>();

  give(name: string): Cue {
    const cue = { name, count: (this.#counts.get(name) ?? 0) + 1 };
    this.#counts.set(name, cue.count);
    this.events.emit("given", cue);
    return cue;
  }

  has(cue: Cue | undefined): boolean {
    return !cue || (this.#counts.get(cue.name) ?? 0) >= cue.count;
  }
}
