/** The shortcuts. All else is ordinary links, buttons and disclosures. */

export interface KeyTargets {
  search: HTMLInputElement;
  list: HTMLElement;
  /** Selects the spec that is `by` rows away, or the last one in that direction. */
  move(by: number): void;
  toList(): void;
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

export function listenForKeys({ search, list, move, toList }: KeyTargets): void {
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
    const by = ANYWHERE.get(key) ?? (list.contains(target as Node) ? IN_LIST.get(key) : undefined);
    return by === undefined ? undefined : () => move(by);
  };
  addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
