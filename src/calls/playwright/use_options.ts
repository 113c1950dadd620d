/** The options of `test.use` that the host applies. */
import * as z from "zod";
import { viewportSchema } from "../../tab/viewport.ts";
import { type Call, onContext } from "../core/call.ts";
import { milliseconds } from "../core/parameters.ts";
import type { OnContext } from "../core/scope.ts";
import { headers } from "../core/shared/routes.ts";
import { concealState } from "./conceal.ts";
import { stateOrPath } from "./storage_state.ts";

export const colorScheme = z.enum(["light", "dark", "no-preference"]).nullish();
export const reducedMotion = z.enum(["reduce", "no-preference"]).nullish();

const useOptions = z.strictObject({
  baseURL: z.url().optional(),
  viewport: viewportSchema.omit({ deviceScaleFactor: true }).optional(),
  deviceScaleFactor: z.number().positive().max(4).optional(),
  isMobile: z.literal(false, "tabspec does not emulate phones: set a viewport alone").optional(),
  storageState: stateOrPath.optional(),
  actionTimeout: milliseconds.optional(),
  navigationTimeout: milliseconds.optional(),
  testIdAttribute: z.string().optional(),
  locale: z.string().optional(),
  timezoneId: z.string().optional(),
  userAgent: z.string().optional(),
  colorScheme,
  reducedMotion,
  extraHTTPHeaders: headers.optional(),
});
export type UseOptions = z.output<typeof useOptions>;

export function headersOf({ userAgent, extraHTTPHeaders }: UseOptions): Record<string, string> {
  return { ...userAgent && { "user-agent": userAgent }, ...extraHTTPHeaders };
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
