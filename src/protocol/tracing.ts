/** When page states and the film strip are taken and kept. */

/** It is kept always, kept only if the attempt fails, or not taken. */
export type Keeping = "always" | "onFailure" | undefined;

/** Playwright's modes of `trace` and `video`, by the number of the retry. */
const MODES = {
  "on": () => "always",
  "off": () => undefined,
  "retain-on-failure": () => "onFailure",
  "on-first-retry": (retry) => retry === 1 ? "always" : undefined,
  "retry-with-trace": (retry) => retry === 1 ? "always" : undefined,
  "retry-with-video": (retry) => retry === 1 ? "always" : undefined,
  "on-all-retries": (retry) => retry ? "always" : undefined,
  "retain-on-first-failure": (retry) => retry ? undefined : "onFailure",
  "retain-on-failure-and-retries": (retry) => retry ? "always" : "onFailure",
} satisfies Record<string, (retry: number) => Keeping>;

export type TraceMode = keyof typeof MODES;

export function isTraceMode(mode: unknown): mode is TraceMode {
  return typeof mode === "string" && Object.hasOwn(MODES, mode);
}

export interface TraceModes {
  states: TraceMode;
  /** There is a film strip if any of these says so. */
  film: TraceMode[];
}

export interface TracePlan {
  states?: Keeping;
  film?: Keeping;
}

export function planTrace({ states, film }: TraceModes, retry: number): TracePlan {
  const films = film.map((mode): Keeping => MODES[mode](retry));
  return { states: MODES[states](retry), film: films.includes("always") ? "always" : films.find(Boolean) };
}
