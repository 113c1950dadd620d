/** The releases of cmux that the host imitates, and how they differ. */

/** Oldest first. `0.64` is release 0.64.19, and `next` has what was merged after the last release. */
const RELEASES = ["0.64", "0.64.20", "0.64.21", "0.64.22", "0.64.23", "0.65.0", "0.65.1", "0.65.2", "next"] as const;
type Release = typeof RELEASES[number];
const LATEST: Release = "0.65.2";

/** The first release with each feature. Where cmux's history does not tell, the one that is harder on a client. */
const SINCE = {
  setsViewport: "0.64.20",
  recoversHungPages: "0.64.20",
  pressesSpace: "0.64.20",

  /** `navigate` and `reload` answer at the commit, not at once. */
  awaitsCommit: "0.64.21",
  /** `open_split` heeds its profile params. */
  picksProfile: "0.64.21",
  verifiesScreenshots: "0.64.21",

  /** `surface.close` does not take a stale ref for the focused surface. */
  refusesStaleClose: "0.64.22",

  sendsTrustedKeys: "0.64.23",
  /** `eval` copies rectangles and refuses cycles. */
  copiesResults: "0.64.23",
  scopesCookieClearing: "0.64.23",
  knowsHttpOnly: "0.64.23",
  capsConnections: "0.64.23",
  limitsReadRate: "0.64.23",

  /** A connection that gets no place is told so before it is closed. */
  reportsOverload: "0.65.0",
  setsInputFiles: "0.65.0",
  namesByLabel: "0.65.0",
  refusesCamelCase: "0.65.0",

  hasRepl: "0.65.1",
  answersRealDialogs: "0.65.1",
  /** A navigation drops the refs and the selected frame. */
  forgetsAtNavigation: "0.65.1",

  /** Input is decoded line by line, up to a cap, not piece by piece. */
  decodesLines: "0.65.2",
  /** A crashed view that is shown stays dead until it is told to load. */
  keepsDeadView: "0.65.2",
  /** `open_split` does not take a stale ref for the focused surface. */
  refusesStaleSource: "0.65.2",
  /** A call puts off the discarding of a hidden page. */
  countsCallsAsUse: "0.65.2",
  /** `get.title` has `automation_readiness`. */
  reportsReadiness: "0.65.2",
  /** A cookie without a domain takes the host of its `url`, not the page's. */
  prefersCookieUrl: "0.65.2",
  /** `state.load` writes storage only after the commit. */
  awaitsStateLoad: "0.65.2",
  /** `navigate` and `reload` do not say that the surface's id was at fault. */
  hidesNavigationTarget: "0.65.2",

  /** The other `browser.*` methods are `denied` on a surface that a REPL session drives. */
  forbidsMixing: "next",
  /** The REPL's sessions are scoped and limited. */
  hasStrictRepl: "next",
} as const satisfies Record<string, Release>;

export type Dialect = Record<keyof typeof SINCE, boolean>;
export type DialectName = Release | "latest";

/** The default comes first. */
export const DIALECT_NAMES: DialectName[] = ["latest", ...RELEASES];

/**
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const { setsViewport, picksProfile } = dialectOf("0.64.20");
 * assert.deepEqual([setsViewport, picksProfile], [true, false]);
 * assert.deepEqual(dialectOf("latest"), dialectOf("0.65.2"));
 * ```
 */
export function dialectOf(name: DialectName): Dialect {
  const age = RELEASES.indexOf(name === "latest" ? LATEST : name);
  const features = Object.entries(SINCE).map(([feature, first]) => [feature, RELEASES.indexOf(first) <= age]);
  return Object.fromEntries(features);
}
