/** A script's calls that make its tab pass for another device or place. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { suggest } from "../../base/suggest.ts";
import { controlOf } from "../../tab/control.ts";
import type { Emulation } from "../../tab/driver.ts";
import { viewportSchema } from "../../tab/viewport.ts";
import { type Call, type Calls, onTab } from "../core/call.ts";
import { flag, options } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { DEVICES } from "../core/shared/devices.ts";
import { headers } from "../core/shared/routes.ts";
import { concealState } from "../playwright/conceal.ts";
import { emulate } from "../playwright/surroundings.ts";
import { credentials, geolocation, MEDIA } from "../playwright/use_options.ts";

const FEATURES = {
  "prefers-color-scheme": "colorScheme",
  "prefers-reduced-motion": "reducedMotion",
  "prefers-contrast": "contrast",
  "forced-colors": "forcedColors",
} as const;

const features = z.array(z.strictObject({ name: z.enum(Object.keys(FEATURES)), value: z.string() }))
  .transform((all): object =>
    Object.fromEntries(all.map(({ name, value }) => [FEATURES[name as keyof typeof FEATURES], value || null]))
  ).pipe(z.object(MEDIA));

const text = z.string().min(1);
const ratio = z.number().positive().max(5).optional();
const size = viewportSchema.omit({ deviceScaleFactor: true });
const screen = size.extend({ deviceScaleFactor: ratio, scale: ratio, isMobile: flag, hasTouch: flag });
const device = z.object({
  userAgent: text.optional(),
  viewport: size,
  deviceScaleFactor: ratio,
  isMobile: flag,
  hasTouch: flag,
});

const wishes = options({
  device: text.optional(),
  viewport: screen.optional(),
  userAgent: text.optional(),
  locale: text.optional(),
  timezone: text.optional(),
  colorScheme: MEDIA.colorScheme,
  reducedMotion: flag,
  offline: flag,
  headers: headers.nullish(),
  geolocation,
  credentials,
});

async function knownDevices(): Promise<Record<string, object>> {
  return (await import("../../drivers/headless/devices.ts")).knownDevices();
}

async function deviceNamed(name: string): Promise<z.output<typeof device>> {
  const all = await knownDevices();
  if (Object.hasOwn(all, name)) return device.parse(all[name]);
  const meant = suggest(name, Object.keys(all));
  throw new TabspecError(`there is no device "${name}"`, {
    next: meant ? `Did you mean "${meant}"?` : "await tab.devices() lists them",
  });
}

/** Credentials belong to the context, which answers a server's challenge. */
async function apply(scope: OnTab, { httpCredentials, ...own }: Emulation): Promise<void> {
  await emulate(scope, own);
  await emulate({ ...scope, tab: undefined }, { httpCredentials });
}

async function emulateAll(scope: OnTab, given: z.output<typeof wishes>): Promise<void> {
  const preset = given.device ? await deviceNamed(given.device) : undefined;
  const { viewport, reducedMotion, geolocation } = given;
  await apply(scope, {
    userAgent: given.userAgent ?? preset?.userAgent,
    isMobile: viewport?.isMobile ?? preset?.isMobile,
    hasTouch: viewport?.hasTouch ?? preset?.hasTouch,
    locale: given.locale,
    timezoneId: given.timezone,
    colorScheme: given.colorScheme,
    reducedMotion: reducedMotion === undefined ? undefined : reducedMotion ? "reduce" : "no-preference",
    offline: given.offline,
    extraHTTPHeaders: given.headers === null ? {} : given.headers,
    httpCredentials: given.credentials,
    geolocation,
  });
  if (geolocation) await controlOf(scope.context.driver).grantPermissions(["geolocation"]);
  const { width, height } = viewport ?? preset?.viewport ?? {};
  const deviceScaleFactor = viewport?.deviceScaleFactor ?? viewport?.scale ?? preset?.deviceScaleFactor ?? 1;
  if (width) await DEVICES.setViewportSize.run(scope, { viewport: { width, height, deviceScaleFactor } });
}

function setting<Value>(value: z.ZodType<Value>, toEmulation: (value: Value) => Emulation): Call<OnTab> {
  return onTab({
    effect: "sets",
    verb: "emulate",
    conceal: concealState,
    parameters: { value },
    run: (scope, { value }) => apply(scope, toEmulation(value)),
  });
}

export const EMULATION_CALLS: Calls<OnTab> = {
  emulate: onTab({
    effect: "sets",
    verb: "emulate",
    conceal: concealState,
    parameters: { options: wishes },
    run: (scope, { options }) => emulateAll(scope, options),
  }),
  devices: onTab({ effect: "reads", verb: "list devices", run: async () => Object.keys(await knownDevices()) }),
  setUserAgent: setting(
    z.union([text, z.strictObject({ userAgent: text }).transform(({ userAgent }) => userAgent)], "expected a string"),
    (userAgent) => ({ userAgent }),
  ),
  authenticate: setting(credentials, (given) => ({ httpCredentials: given ?? null })),
  setGeolocation: setting(geolocation, (given) => ({ geolocation: given ?? null })),
  setOfflineMode: setting(z.boolean(), (offline) => ({ offline })),
  setJavaScriptEnabled: setting(z.boolean(), (javaScriptEnabled) => ({ javaScriptEnabled })),
  setBypassCSP: setting(z.boolean(), (bypassCSP) => ({ bypassCSP })),
  emulateTimezone: setting(text, (timezoneId) => ({ timezoneId })),
  emulateLocale: setting(text, (locale) => ({ locale })),
  emulateMediaType: setting(z.enum(["screen", "print"]).nullish(), (media) => ({ media: media ?? null })),
  // The list replaces the one before it.
  emulateMediaFeatures: setting(features.prefault([]), (given) => ({
    ...Object.fromEntries(Object.values(FEATURES).map((key) => [key, null])),
    ...given,
  })),
};
