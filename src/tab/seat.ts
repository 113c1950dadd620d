import type { Progress } from "../base/progress.ts";
import type { ContextDriver, ContextOptions } from "./driver.ts";

/** One worker's place in a browser, where its tab waits between specs. Disposing of it closes that tab. */
export interface Seat extends AsyncDisposable {
  /** Gives the tab that was kept, if its reset has passed every check, and a fresh context otherwise. */
  open(progress: Progress, options: ContextOptions): Promise<ContextDriver>;
  /** What the latest `open` gave. */
  readonly latest: Seating;
  /** Takes back the context that it gave last, whose spec has passed. Its tab is closed to that spec from now on. */
  keep(): void;
}

export interface Seating {
  tab: "reset" | "fresh";
  /** Why the tab of the spec before could not serve. */
  reason?: string;
}
