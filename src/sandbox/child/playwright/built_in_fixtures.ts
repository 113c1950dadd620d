// deno-lint-ignore-file no-empty-pattern
/** The fixtures and options that every test can ask for. */
import type { Receiver } from "../../../protocol/objects.ts";
import type { ScriptObjects } from "../objects.ts";
import { requestReceiver } from "./dialect.ts";
import type { Fixtures } from "./fixtures.ts";
import type { TestOrder } from "./test_info.ts";

type Use = (value: unknown) => Promise<void>;

/** What the test that is running has. */
export interface Stage {
  /** @throws If a beforeAll or afterAll hook asks, since each test has a tab of its own. */
  object(name: "tab" | "page" | "context" | "browser"): unknown;
  objects(): ScriptObjects;
  order(): TestOrder;
}

const CONSTANTS: Fixtures = {
  storageState: undefined,
  actionTimeout: undefined,
  navigationTimeout: undefined,
  testIdAttribute: "data-testid",
  deviceScaleFactor: undefined,
  isMobile: false,
  locale: undefined,
  timezoneId: undefined,
  userAgent: undefined,
  colorScheme: "light",
  reducedMotion: undefined,
  extraHTTPHeaders: undefined,
};

export function builtInFixtures(stage: Stage): Fixtures {
  const ownState = () => stage.order().states[0]!;
  const defaults = (): Fixtures => {
    const { viewport: { width, height }, baseUrl } = ownState();
    return { ...CONSTANTS, viewport: { width, height }, baseURL: baseUrl };
  };
  /** The host hears only of what differs from the defaults. */
  const apply = async (receiver: Receiver, options: Fixtures) => {
    const usual = defaults();
    const changed = Object.entries(options).filter(([name, value]) =>
      value !== undefined && JSON.stringify(value) !== JSON.stringify(usual[name])
    );
    if (changed.length) {
      await stage.objects().call(receiver, "internal.use", [Object.fromEntries(changed)]);
    }
  };
  let jars = 0;

  return {
    ...CONSTANTS,
    viewport: ({}, use: Use) => use(defaults().viewport),
    baseURL: ({}, use: Use) => use(defaults().baseURL),
    browserName: [({}, use: Use) => use(stage.order().endpoint.startsWith("cmux:") ? "webkit" : "chromium"), {
      scope: "worker",
    }],
    browser: ({}, use: Use) => use(stage.object("browser")),
    // A fixture must name all that it needs.
    context: async (
      {
        baseURL,
        viewport,
        storageState,
        actionTimeout,
        navigationTimeout,
        testIdAttribute,
        deviceScaleFactor,
        isMobile,
        locale,
        timezoneId,
        userAgent,
        colorScheme,
        reducedMotion,
        extraHTTPHeaders,
      }: Fixtures,
      use: Use,
    ) => {
      const context = stage.object("context");
      await apply({ kind: "context", context: ownState().context, dialect: "playwright" }, {
        baseURL,
        viewport,
        storageState,
        actionTimeout,
        navigationTimeout,
        testIdAttribute,
        deviceScaleFactor,
        isMobile,
        locale,
        timezoneId,
        userAgent,
        colorScheme,
        reducedMotion,
        extraHTTPHeaders,
      });
      await use(context);
    },
    tab: ({ context: _ }: Fixtures, use: Use) => use(stage.object("tab")),
    page: ({ context: _ }: Fixtures, use: Use) => use(stage.object("page")),
    request: async ({ baseURL, storageState, userAgent, extraHTTPHeaders }: Fixtures, use: Use) => {
      const receiver = requestReceiver(ownState().context, ++jars);
      await apply(receiver, { baseURL, storageState, userAgent, extraHTTPHeaders });
      await use(stage.objects().single(receiver));
    },
  };
}
