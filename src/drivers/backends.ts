/** The one place that picks a driver. */
import type { Backend } from "../tab/driver.ts";

export interface BackendSettings {
  driver: "headless" | "cmux";
  cmuxSocket?: string;
  browser?: string;
  headed: boolean;
  browserSandbox: boolean;
  replay?: string;
  allowHosts?: readonly string[];
}

/** The browser is started or reached on first use. */
export async function createBackend(
  { driver, cmuxSocket, browser, headed, browserSandbox, replay, allowHosts }: BackendSettings,
): Promise<Backend> {
  if (driver === "cmux") return new (await import("./cmux/backend.ts")).CmuxBackend(cmuxSocket);
  return new (await import("./headless/backend.ts")).HeadlessBackend({
    path: browser,
    headed,
    sandbox: browserSandbox,
    isConfined: !!(replay || allowHosts),
  });
}
