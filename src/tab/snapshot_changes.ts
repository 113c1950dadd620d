/** Tells a snapshot by how it differs from the one before. */
import { diffArrays } from "diff";

const MAX_KINDS = 32;
const MAX_REMOVED_LINES = 10;

function refOf(line: string): string | undefined {
  // Past the name, which may hold anything.
  return /^ *- '?[\w-]+(?: "(?:[^"\\]|\\.)*")?(?: \[[^\]]*\])*? \[ref=(e\d+)\]/.exec(line)?.[1];
}

/** Which lines of each side are not among those that both have in the same order. */
function unmatched(before: string[], after: string[]): { removed: string[]; added: string[] } {
  // Lines of one side only would cost the comparison its time, and cannot match.
  const shared = new Set(before).intersection(new Set(after));
  const isShared = (line: string) => shared.has(line);
  const runs = diffArrays(before.filter(isShared), after.filter(isShared));
  const of = (lines: string[], side: "removed" | "added") => {
    const isAlone = runs.flatMap((run) =>
      run[side] || !(run.added || run.removed) ? run.value.map(() => run[side]) : []
    )
      .values();
    return lines.filter((line) => !isShared(line) || isAlone.next().value);
  };
  return { removed: of(before, "removed"), added: of(after, "added") };
}

/** The lines that are new (`+`), changed or moved (`~`) and gone (`-`). All of `after`, if nothing of `before` is left. */
export function describeChanges(before: string, after: string): string {
  if (before === after) return "No changes since the last snapshot";
  // A colon at the end says only that the node has children, which have lines of their own.
  const linesOf = (text: string) => text ? text.split("\n").map((line) => line.replace(/:$/, "")) : [];
  const [old, now] = [linesOf(before), linesOf(after)];
  const { removed, added } = unmatched(old, now);
  const [oldRefs, newRefs] = [old, now].map((lines) => new Set(lines.flatMap((line) => refOf(line) ?? [])));
  if (now.length && oldRefs!.isDisjointFrom(newRefs!) && (newRefs!.size || added.length === now.length)) return after;

  const marked = (sign: string, line: string) => `${sign} ${line.replace(/^ *- /, "")}`;
  const gone = removed.filter((line) => !newRefs!.has(refOf(line) ?? ""));
  const untold = gone.length - MAX_REMOVED_LINES;
  return [
    "Changes since the last snapshot:",
    ...gone.slice(0, MAX_REMOVED_LINES).map((line) => marked("-", line)),
    ...untold > 0 ? [`- … and ${untold} more`] : [],
    ...added.map((line) => marked(oldRefs!.has(refOf(line) ?? "") ? "~" : "+", line)),
  ].join("\n");
}

/** A tab's latest snapshot of each kind. */
export class LatestSnapshots {
  readonly #byKind = new Map<string, string>();

  /** @param kind What was looked at, and how. @returns The one that `snapshot` replaces. */
  replace(kind: unknown, snapshot: string): string | undefined {
    const key = JSON.stringify(kind, (_, part) => part instanceof RegExp ? [`${part}`] : part);
    const previous = this.#byKind.get(key);
    this.#byKind.delete(key);
    this.#byKind.set(key, snapshot);
    if (this.#byKind.size > MAX_KINDS) this.#byKind.delete(this.#byKind.keys().next().value!);
    return previous;
  }
}
