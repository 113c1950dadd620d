/** Hosts that are timed in place of the cmux app. They are not in its descriptor: the driver knows nothing of hosts. */
import { join } from "node:path";
import { makeScratchFolder } from "../base/cleanup.ts";
import type { Settings } from "../config/settings.ts";
import type { BenchBackend } from "../tab/driver_descriptor.ts";

function hostOn(engine: "chromium" | "webkit", engineName: string, heeded: string[]) {
  const name = `${engine}-host`;
  const backend: BenchBackend<Settings> = {
    isOurs: true,
    heeds: () => heeded,
    async start({ browser, browserSandbox }, owned) {
      const socket = join(makeScratchFolder("host"), "s");
      const { startHost } = await import("../cmux_host/mod.ts");
      owned.use(await startHost({ socket, engine, dialect: "latest", browser, browserSandbox }));
      const label = `a cmux host on ${engineName}, not the cmux app`;
      return (await import("../drivers/cmux/bench.ts")).reachSocket(socket, owned, { id: name, kind: "host", label });
    },
  };
  return { ...backend, name, driver: "cmux", standsInFor: "the cmux app" } as const;
}

export const CMUX_HOSTS = [
  hostOn("chromium", "Chromium", ["browser", "browserSandbox"]),
  hostOn("webkit", "WebKitGTK", []),
];
