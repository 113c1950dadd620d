/** Watches the input that follows a readiness check, and stops it if the page changed in between. */
import { isDisabled, preview } from "./dom.ts";
import { OWN_EVENT } from "./protocol.ts";

const GUARDED = {
  pointer: ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"],
  keyboard: ["keydown", "keypress", "beforeinput", "keyup"],
};

export type Verdict =
  | { kind: "delivered" }
  /** Nothing reached the page, so trying again is safe. */
  | { kind: "stopped"; reason: string }
  | { kind: "failed"; reason: string; next?: string };

interface Guard {
  release: AbortController;
  verdict?: Verdict;
  check?: () => Promise<Verdict>;
}

let armed: Guard | undefined;

/** @param check Judges the effect of input that was not stopped. */
export function arm(
  kind: keyof typeof GUARDED,
  targets: Element[],
  check?: () => Promise<Verdict>,
): void {
  armed?.release.abort();
  const guard: Guard = armed = { release: new AbortController(), check };
  const judge = (event: Event): Verdict => {
    const path = event.composedPath();
    if (!targets.some((target) => path.includes(target))) {
      const other = path[0] instanceof Element ? preview(path[0]) : "the page";
      return {
        kind: "stopped",
        reason: kind === "pointer" ? `it is covered by ${other}` : `the focus moved to ${other}`,
      };
    }
    return isDisabled(targets[0]!) ? { kind: "stopped", reason: "it is disabled" } : { kind: "delivered" };
  };
  const listener = (event: Event) => {
    // The page's own synthetic events are not ours to judge.
    if (!event.isTrusted && !(OWN_EVENT in event)) return;
    // The first event decides: what the page does in answer to it is the page's business.
    guard.verdict ??= judge(event);
    if (guard.verdict.kind !== "stopped") return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  const { signal } = guard.release;
  for (const type of GUARDED[kind]) addEventListener(type, listener, { capture: true, signal });
}

/** Ends the watch. Without one, as in a document that the input led to, all is well. */
export async function settle(): Promise<Verdict> {
  const guard = armed;
  armed = undefined;
  guard?.release.abort();
  if (!guard) return { kind: "delivered" };
  if (guard.verdict?.kind === "stopped") return guard.verdict;
  return await guard.check?.() ?? guard.verdict ?? {
    kind: "failed",
    reason: "the page never received the input",
    next: "A frame may have moved over the element. Wait for the page to settle first",
  };
}
