/** The options of `test.use` that the host applies. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { viewportSchema } from "../../tab/viewport.ts";
import { type Call, onContext } from "../core/call.ts";
import { flag, milliseconds } from "../core/parameters.ts";
import type { CallScope, OnContext } from "../core/scope.ts";
import { headers } from "../core/shared/routes.ts";
import { concealState } from "./conceal.ts";
import { harOptions } from "./har_files.ts";
import { stateOrPath } from "./storage_state.ts";

export const MEDIA = {
  colorScheme: z.enum(["light", "dark", "no-preference"]).nullish(),
  reducedMotion: z.enum(["reduce", "no-preference"]).nullish(),
  forcedColors: z.enum(["active", "none"]).nullish(),
  contrast: z.enum(["more", "no-preference"]).nullish(),
};

const size = viewportSchema.omit({ deviceScaleFactor: true });
const text = z.string().optional();

export const geolocation = z.strictObject({
  latitude: z.number().min(-90).max(90),
  longitude: z.number().min(-180).max(180),
  accuracy: z.number().nonnegative().optional(),
}).nullish();

const login = z.strictObject({
  username: z.string(),
  password: z.string(),
  origin: text,
  send: z.enum(["always", "unauthorized"]).optional(),
});
export const credentials = z.union([login, z.array(login)], "expected { username, password }, or a list of those")
  .nullish();

const proxy = z.strictObject({ server: z.string(), bypass: text, username: text, password: text }).refine(
  ({ server, username, password }) => !server.startsWith("socks") || !(username || password),
  "expected no username or password, since browsers cannot sign in to a SOCKS proxy",
);

/** Those that a driver is given as they are. */
export const EMULATED = {
  ...MEDIA,
  ...{ locale: text, timezoneId: text, userAgent: text, extraHTTPHeaders: headers.optional() },
  ...{ isMobile: flag, hasTouch: flag, screen: size.optional(), geolocation, httpCredentials: credentials },
  ...{ offline: flag, javaScriptEnabled: flag, bypassCSP: flag, ignoreHTTPSErrors: flag, acceptDownloads: flag },
};

export const useOptions = z.strictObject({
  ...EMULATED,
  baseURL: z.url().optional(),
  viewport: size.optional(),
  deviceScaleFactor: z.number().positive().max(5).optional(),
  storageState: stateOrPath.optional(),
  actionTimeout: milliseconds.optional(),
  navigationTimeout: milliseconds.optional(),
  testIdAttribute: text,
  permissions: z.array(z.string()).optional(),
  serviceWorkers: z.enum(["allow", "block"]).optional(),
  strictSelectors: flag,
  locateOnlyVisible: flag,
  recordHar: harOptions.optional(),
  proxy: proxy.optional(),
});
export type UseOptions = z.output<typeof useOptions>;

export function headersOf({ userAgent, extraHTTPHeaders }: UseOptions): Record<string, string> {
  return { ...userAgent && { "user-agent": userAgent }, ...extraHTTPHeaders };
}

export function admitProxy({ network, recorder }: CallScope): void {
  if (network.contextOptions.reachableHosts) {
    throw new TabspecError("a proxy would go round the replay or the allowed hosts", { next: "Leave one of them out" });
  }
  recorder.record.unrepeatable ??= "it uses a proxy";
}

/** The call by which a fixture hands over the options that differ from their defaults. */
export function applyingUse(apply: (scope: OnContext, options: UseOptions) => Promise<void>): Call<OnContext> {
  return onContext({
    effect: "sets",
    name: "test.use",
    isInternal: true,
    isLong: true,
    defaultTimeout: "none",
    verb: "apply test.use",
    conceal: concealState,
    parameters: { options: useOptions },
    run: (scope, { options }) => apply(scope, options),
  });
}
