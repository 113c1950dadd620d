// The fixtures that Playwright's own tests ask for, made from the public API alone so that both runners can give them.
import { expect as baseExpect, test as base } from "@playwright/test";
import { createServer } from "node:net";
import { join } from "node:path";
import { TestProxy } from "./proxy";
import { TestServer } from "./testserver";

const ASSETS = join(__dirname, "..", "assets");
const FACTS = {
  platform: "linux",
  isLinux: true,
  isMac: false,
  isWindows: false,
  macVersion: 0,
  mode: "default",
  headless: true,
  channel: undefined,
  trace: "off",
  video: "off",
  loopback: undefined,
  isAndroid: false,
  isElectron: false,
  electronMajorVersion: 0,
  isBidi: false,
  isFrozenWebkit: false,
  isHeadlessShell: true,
  allowsThirdParty: false,
  defaultSameSiteCookieValue: "Lax",
  nodeVersion: { major: 22, minor: 0, patch: 0 },
};

function freePort() {
  return new Promise((resolve) => {
    const probe = createServer().listen(0, () => {
      const { port } = probe.address();
      probe.close(() => resolve(port));
    });
  });
}

// deno-lint-ignore no-empty-pattern
const skipping = ({}, _use, testInfo) => testInfo.skip();
const forWorker = (value) => [value, { scope: "worker" }];
const running = (start) =>
  // deno-lint-ignore no-empty-pattern
  forWorker(async ({}, use) => {
    const server = await start(await freePort());
    server.enableHTTPCache?.(join(ASSETS, "cached"));
    await use(server);
    await server.stop();
  });

/** Their pages wait by these, which a clock does not replace. */
function keepBuiltins() {
  const timers = [
    "setTimeout",
    "clearTimeout",
    "setInterval",
    "clearInterval",
    "requestAnimationFrame",
    "cancelAnimationFrame",
  ];
  const bound = Object.fromEntries(timers.map((name) => [name, globalThis[name].bind(globalThis)]));
  Object.defineProperty(globalThis, "builtins", { configurable: true, value: { ...bound, Date, performance, Intl } });
}

export const test = base.extend({
  ...Object.fromEntries(Object.entries(FACTS).map(([name, value]) => [name, forWorker(value)])),
  // Playwright's default: an action has all the time that its test has.
  actionTimeout: 0,
  browserVersion: forWorker(({ browser }, use) => Promise.resolve(browser.version()).then(use)),
  browserMajorVersion: forWorker(({ browserVersion }, use) => use(Number(/\d+/.exec(browserVersion)[0]))),
  browserType: forWorker(({ playwright }, use) => use(playwright.chromium)),
  plainServer: running((port) => TestServer.create(ASSETS, port)),
  secureServer: running((port) => TestServer.createHTTPS(ASSETS, port)),
  proxy_: running((port) => TestProxy.create(port)),
  server: ({ plainServer }, use) => (plainServer.reset(), use(plainServer)),
  httpsServer: ({ secureServer }, use) => (secureServer.reset(), use(secureServer)),
  proxyServer: ({ proxy_ }, use) => (proxy_.reset(), use(proxy_)),
  // deno-lint-ignore no-empty-pattern
  asset: ({}, use) => use((name) => join(ASSETS, name)),
  // deno-lint-ignore no-empty-pattern
  rewriteAndroidLoopbackURL: ({}, use) => use((url) => url),
  context: async ({ context }, use) => {
    await context.addInitScript(keepBuiltins);
    await use(context);
  },
  contextFactory: async ({ browser }, use) => {
    const opened = [];
    await use(async (options) => opened[opened.push(await browser.newContext(options)) - 1]);
    for (const context of opened) await context.close();
  },
  // These reach into Playwright's server, or need a browser or a proxy of their own.
  ...Object.fromEntries(
    ["toImpl", "launchPersistent", "createUserDataDir", "socksPort"].map((name) => [name, skipping]),
  ),
});

export const expect = baseExpect.extend({
  toContainYaml(received, expected) {
    const lines = expected.split("\n").filter((line) => line.trim());
    const margin = Math.min(...lines.map((line) => line.search(/\S/)));
    const wanted = lines.map((line) => line.slice(margin)).join("\n");
    return { pass: received.includes(wanted), message: () => `Looked for:\n${wanted}\nin:\n${received}` };
  },
});

export { test as browserTest, test as contextTest, test as playwrightTest };
export { rafraf } from "./utils";
