/** How one version of a script differs from another, and whether a spec could tell. */
import type { Link, Outline, Part } from "./outline.ts";

/** What a spec used of a script. Offsets count UTF-16 units. */
export interface ScriptUse {
  /** Where each function that ran ends, in ascending order. */
  ran: number[];
  /** The start and end of each piece that a page read as text. */
  read: [number, number][];
}

/** A link as it was, with its address now. */
export type MovedLink = Link & { now: string };

function hasRun({ of }: Part, { ran }: ScriptUse): boolean {
  return !of || ran.some((end) => end > of.start && end <= of.end);
}

export class ScriptChange {
  /** The outermost parts of the old version that differ. */
  readonly #changed: Part[] = [];
  readonly #links: { part: Part; link: MovedLink }[] = [];
  /** From where a function or class ended to where it ends now. */
  readonly #ends = new Map<number, number[]>();

  constructor(readonly before: Outline, readonly now: Outline) {
    this.#compare(before.top, now.top);
  }

  #compare(part: Part, now: Part): void {
    if (part.digest !== now.digest) return void this.#changed.push(part);
    part.links.forEach((link, i) => this.#links.push({ part, link: { ...link, now: now.links[i]!.address } }));
    part.ends.forEach((end, i) => this.#ends.set(end, [...this.#ends.get(end) ?? [], now.ends[i]!]));
    part.inner.forEach((inner, i) => this.#compare(inner, now.inner[i]!));
  }

  /** The end of a sentence about the script, if the change can reach a spec that used it so. */
  whyFelt(use: ScriptUse): string | undefined {
    if (!this.before.goals.every((goal) => this.now.goals.includes(goal))) return "no longer parses";
    const part = this.#changed.find((part) => hasRun(part, use));
    if (part && !part.of) return "has changed at its top level";
    if (part?.of) {
      const { name, line } = part.of;
      return `has changed in ${name ? `${name}()` : "a function"} at line ${line}, which the spec ran`;
    }
    const isReadOtherwise = use.read.some(([start, end]) =>
      this.#ends.get(end)?.some((now) => !this.now.text.endsWith(this.before.text.slice(start, end), now))
    );
    return isReadOtherwise ? "has changed in a function whose text the page read" : undefined;
  }

  /** The links in code that ran, or may have. */
  links(use: ScriptUse | undefined): MovedLink[] {
    return this.#links.filter(({ part }) => !use || hasRun(part, use)).map(({ link }) => link);
  }
}
