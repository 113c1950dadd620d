import type { BrowserTab } from "./browser_tab.ts";
import type { Dialect } from "./dialect.ts";
import { idsOf, type Layout } from "./layout.ts";
import type { Say } from "./messages.ts";
import type { Params } from "./params.ts";
import type { Profiles } from "./profiles.ts";
import { RpcError } from "./rpc_error.ts";
import type { Timing } from "./timing.ts";
import type { Surface } from "./workspace.ts";

/** All that connections share. */
export interface App {
  readonly socketPath: string;
  readonly accessMode: "automation" | "password";
  readonly methodNames: string[];
  readonly dialect: Dialect;
  readonly timing: Timing;
  readonly layout: Layout;
  readonly profiles: Profiles;
  /** In the user's language. */
  readonly say: Say;
  /** How many of each surface's first screenshots are to fail their check. */
  readonly screenshotMismatches: number;
  /** Ends with the host. */
  readonly owned: AsyncDisposableStack;
  /** For screenshots. It goes with the host. */
  readonly folder: string;
  /** The number of the last element ref, on any surface. */
  lastRef: number;
}

export type Result = Record<string, unknown>;
export type Method = (app: App, params: Params) => Result | Promise<Result>;
export type Methods = Record<string, Method>;

/** A request to one browser surface. */
export interface Call {
  app: App;
  params: Params;
  surface: Surface;
  tab: BrowserTab;
}

export function refuseIfDriven({ dialect, say }: App, { browser }: Surface): void {
  if (dialect.forbidsMixing && browser?.tab.isDriven) {
    throw new RpcError("denied", say("A REPL session is driving this surface"));
  }
}

/** @param needsId The method does not fall back to the focused surface. */
export function resolveCall(app: App, params: Params, needsId = false): Call {
  if (needsId) app.layout.requiredId(params, "surface_id");
  const surface = app.layout.target(params);
  if (!surface?.browser) throw new RpcError("invalid_params", "Surface is not a browser");
  refuseIfDriven(app, surface);
  return { app, params, surface, tab: surface.browser.tab };
}

/** A method of a browser surface, whose result also names that surface. */
export function onTab(work: (call: Call) => Result | Promise<Result>, { needsId = false } = {}): Method {
  return async (app, params) => {
    const call = resolveCall(app, params, needsId);
    return { ...idsOf(call.surface), ...await work(call) };
  };
}
