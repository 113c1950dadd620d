import type { Answer, HeldRequest } from "../tab/interception.ts";
import type { Tab } from "../tab/tab.ts";

/** `fallback` passes the request to the routes that come after. */
export type Decision = Answer | { kind: "fallback"; changes?: Partial<HeldRequest> };

export interface Route {
  /** What it was added through. A route of a tab comes first, and applies to its popups too. */
  owner: "tab" | "context";
  tab?: Tab;
  matches(request: HeldRequest): boolean | Promise<boolean>;
  decide(request: HeldRequest): Promise<Decision>;
  timesLeft: number;
  /** What `unroute` knows it by. */
  pattern: string;
  /** What it knows its function by. Empty for a fixed answer. */
  handler: string;
  /** The calls of that function that are under way. */
  running: Set<Promise<unknown>>;
  ignoresErrors?: boolean;
  /** The HTTP cache is off while it is set, so that it sees every request. */
  bypassesCache?: boolean;
}

/** A context's routes. */
export class Routes {
  #inOrder: readonly Route[] = [];

  /** In the order in which they are asked: those of tabs and then the context's own, each the latest first. */
  get inOrder(): readonly Route[] {
    return this.#inOrder;
  }

  add(route: Route): void {
    const ahead = route.owner === "context" ? this.#inOrder.filter(({ owner }) => owner === "tab").length : 0;
    this.#inOrder = this.#inOrder.toSpliced(ahead, 0, route);
  }

  remove(isMeant: (route: Route) => boolean): Route[] {
    const removed = this.#inOrder.filter(isMeant);
    this.#inOrder = this.#inOrder.filter((route) => !removed.includes(route));
    return removed;
  }
}
