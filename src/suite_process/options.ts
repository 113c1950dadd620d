/** The options that only a team's suite has, and those that decide which browser a test needs. */
import type { BrowserChoice } from "../protocol/suite.ts";
import { asOptions } from "../sandbox/child/playwright/built_in_fixtures.ts";
import { configurePool, type Fixtures, type Pool } from "../sandbox/child/playwright/fixtures.ts";
import { asking } from "../sandbox/child/playwright/parameter_names.ts";
import type { FullProject } from "./config/full_config.ts";

type Use = (value: unknown) => unknown;

/** Each is taken only at its default. */
export const LACKING_OPTIONS: Fixtures = {
  connectOptions: undefined,
  reuseContext: false,
  clientCertificates: undefined,
};

const BY_DEVICE = asking(
  ["defaultBrowserType"],
  ({ defaultBrowserType }: Fixtures, use: Use) => use(defaultBrowserType),
);
const AS_LAUNCHED = asking(
  ["launchOptions"],
  ({ launchOptions }: Record<string, Fixtures>, use: Use) => use(launchOptions!.headless ?? true),
);

export function suiteFixtures(engine: string): Fixtures {
  return asOptions({
    ...{
      defaultBrowserType: engine,
      browserName: BY_DEVICE,
      headless: AS_LAUNCHED,
      channel: undefined,
      launchOptions: {},
    },
    ...{ screenshot: "off", trace: "off", video: "off" },
    ...LACKING_OPTIONS,
  }, "worker");
}

/** A test's fixtures under its project's options, and Playwright's defaults where those are not a module's. */
export function poolFor(pool: Pool, { use }: FullProject, engine: string): Pool {
  return configurePool(pool, { actionTimeout: 0, ...engine === "chromium" && { locale: "en-US" }, ...use });
}

/** @throws If one of them is worked out by a function, since the browser is started before any such could run. */
export function browserChoiceIn(pool: Pool): BrowserChoice {
  const valueOf = (name: string) => {
    const { source } = pool.get(name)!;
    if (source === BY_DEVICE || source === AS_LAUNCHED) return undefined;
    if (typeof source !== "function") return source;
    throw new TypeError(`"${name}" must be a value, not a fixture: the browser is started before any fixture runs`);
  };
  const { headless = true, channel, ...launchOptions } = valueOf("launchOptions") as Fixtures;
  return {
    browserName: valueOf("browserName") ?? valueOf("defaultBrowserType"),
    headless: valueOf("headless") ?? headless,
    channel: valueOf("channel") ?? channel,
    launchOptions,
  } as BrowserChoice;
}
