/** The shortcuts. All else is ordinary links, buttons and disclosures. */
import { STEP_KEYS } from "../states/page_viewer.ts";

export interface KeyTargets {
  search: HTMLInputElement;
  list: HTMLElement;
  /** Selects the spec that is `by` rows away, or the last one in that direction. */
  move(by: number): void;
  toList(): void;
  /** Shows the page at another step. Absent if the open spec has no states. */
  stepper(): ((by: number) => void) | undefined;
}

const ANYWHERE = new Map([["j", 1], ["k", -1]]);
const IN_LIST = new Map([
  ["ArrowDown", 1],
  ["ArrowUp", -1],
  ["PageDown", 10],
  ["PageUp", -10],
  ["End", Infinity],
  ["Home", -Infinity],
]);

export function listenForKeys({ search, list, move, toList, stepper }: KeyTargets): void {
  const actionFor = ({ key, target }: KeyboardEvent): (() => void) | undefined => {
    if (target === search) return key === "ArrowDown" || key === "Enter" ? () => move(0) : undefined;
    if (target instanceof HTMLInputElement && target.type === "search") return undefined;
    if (key === "Escape") return toList;
    if (key === "/") {
      return () => {
        toList();
        search.focus();
        search.select();
      };
    }
    const [steps, step] = [STEP_KEYS.get(key), stepper()];
    if (steps && step && !(target instanceof HTMLInputElement)) return () => step(steps);
    const by = ANYWHERE.get(key) ?? (list.contains(target as Node) ? IN_LIST.get(key) : undefined);
    return by === undefined ? undefined : () => move(by);
  };
  addEventListener("keydown", (event) => {
    const action = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) &&
      actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
