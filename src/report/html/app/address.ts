/** What the reader is looking at, kept after the `#` so that it can be linked to and gone back to. */

export interface View {
  spec?: string;
  step?: string;
  q?: string;
  status?: string;
}

export function readAddress(): View {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function addressOf(view: View): string {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

export function writeAddress(view: View, how: "pushState" | "replaceState"): void {
  try {
    history[how](null, "", addressOf(view));
  } catch { /* Safari limits how often, and a sandboxed frame may forbid it. The page works without. */ }
}
