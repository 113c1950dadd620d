import type { BrowserKind } from "../../install/browser_places.ts";
import { type BenchBackend, describeDriver } from "../../tab/driver_descriptor.ts";
import { browserOptions, checkFlags, HEADLESS_SETTINGS, type HeadlessSettings } from "./settings.ts";

function benchOn(name: string, kind: BrowserKind): BenchBackend<HeadlessSettings> {
  return {
    isOurs: true,
    heeds: async (settings) => (await import("./bench.ts")).heededBy(kind, settings),
    start: async (settings, owned) => (await import("./bench.ts")).startBrowser(name, kind, settings, owned),
  };
}

export const headless = describeDriver({
  name: "headless",
  settings: HEADLESS_SETTINGS,
  capabilities: { engine: "chromium", canAttach: false },
  checkSettings: checkFlags,
  backendOptions: browserOptions,
  createBackend: async (options) => new (await import("./backend.ts")).HeadlessBackend(options),
  doctor: {
    topic: "browser",
    advice: "Run: npx tabspec install. Or name another browser with --browser <path>",
    async check({ connect, browser, headed, browserSandbox }, { openOneTab }) {
      const version = await openOneTab();
      if (connect) return `${version} opened a tab, through --connect`;
      const { path } = await (await import("../../install/find_browser.ts")).findBrowser({ path: browser, headed });
      const whyUnguarded = Deno.uid() === 0 ? "as root" : !browserSandbox && "as asked";
      return `${version} at ${path} opened a tab${whyUnguarded ? `, without its own sandbox ${whyUnguarded}` : ""}`;
    },
  },
  bench: { shell: benchOn("shell", "shell"), chromium: benchOn("chromium", "full") },
});
