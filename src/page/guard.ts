/** Watches the input that follows an actionability check, and stops it if the page changed in between. */
import { isDisabled, preview } from "./dom.ts";
import listen from "./gate_entry.ts";
import { describeFocus, type Focus } from "./passwords.ts";
import { type Guard, GUARD_GLOBAL, GUARD_QUESTION, GUARDED_EVENTS } from "./protocol.ts";

export type Verdict =
  | { kind: "delivered" }
  /** Nothing reached the page, so trying again is safe. */
  | { kind: "stopped"; reason: string }
  | { kind: "failed"; reason: string; next?: string };

let armed: { verdict?: Verdict; check?: () => Promise<Verdict> } | undefined;

export interface GuardOptions {
  /** Runs as the input arrives, to put back a selection that has moved since the check. */
  restore?: () => void;
  /** Judges the effect of input that was not stopped. */
  check?: () => Promise<Verdict>;
}

export function arm(
  kind: keyof typeof GUARDED_EVENTS,
  targets: Element[],
  { restore, check }: GuardOptions = {},
): void {
  const watch: typeof armed = armed = { check };
  const judge = (path: EventTarget[]): Verdict => {
    if (!targets.some((target) => path.includes(target))) {
      const other = path[0] instanceof Element ? preview(path[0]) : "the page";
      return {
        kind: "stopped",
        reason: kind === "pointer" ? `it is covered by ${other}` : `the focus moved to ${other}`,
      };
    }
    if (isDisabled(targets[0]!)) return { kind: "stopped", reason: "it is disabled" };
    restore?.();
    return { kind: "delivered" };
  };
  // The first event decides: what the page does in answer to it is the page's business.
  const guard: Guard = (type, path) =>
    GUARDED_EVENTS[kind].includes(type) && (watch.verdict ??= judge(path)).kind === "stopped";
  Reflect.set(self, GUARD_GLOBAL, guard);
  // In case the document had no init script, or has been opened anew.
  listen();
  addEventListener(GUARD_QUESTION, answerQuestion, true);
}

function answerQuestion(question: Event): void {
  const guard = Reflect.get(self, GUARD_GLOBAL) as Guard | undefined;
  if (guard?.((question as CustomEvent<string>).detail, question.composedPath())) question.preventDefault();
}

/** Ends the watch, and says where the focus is. */
export async function settle(): Promise<Verdict & Focus> {
  return { ...await endWatch(), ...describeFocus() };
}

/** Without a watch, as in a document that the input led to, all is well. */
async function endWatch(): Promise<Verdict> {
  const watch = armed;
  armed = undefined;
  Reflect.deleteProperty(self, GUARD_GLOBAL);
  if (!watch) return { kind: "delivered" };
  if (watch.verdict?.kind === "stopped") return watch.verdict;
  return await watch.check?.() ?? watch.verdict ?? {
    kind: "failed",
    reason: "the page never received the input",
    next: "A frame may have moved over the element. Wait for the page to settle first",
  };
}
