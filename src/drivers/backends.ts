/** The one place that picks a driver. */
import type { Backend } from "../tab/driver.ts";
import type { CmuxDescription } from "./cmux/describe.ts";
import type { ConnectOptions } from "./headless/connect.ts";
import type { LaunchOptions } from "./headless/launch.ts";

export interface BackendSettings {
  driver: "headless" | "cmux";
  cmuxSocket?: string;
  browser?: string;
  connect?: string;
  headed: boolean;
  browserSandbox: boolean;
  site?: unknown;
  replay?: string;
  allowHosts?: readonly string[];
}

/** All of the settings that a backend depends on. One backend serves for as long as this is the same. */
export function backendChoice(
  { driver, cmuxSocket, browser, connect, headed, browserSandbox, site, replay, allowHosts }: BackendSettings,
): { cmuxSocket: string | undefined } | ConnectOptions | LaunchOptions {
  if (driver === "cmux") return { cmuxSocket };
  const confinedBy = replay ? "--replay" : allowHosts && "--allow-host";
  if (connect) return { url: connect, servesSite: !!site, confinedBy };
  return { path: browser, headed, sandbox: browserSandbox, isConfined: !!confinedBy };
}

/** The browser is started or reached on first use. */
export async function createBackend(settings: BackendSettings): Promise<Backend> {
  const choice = backendChoice(settings);
  if ("cmuxSocket" in choice) return new (await import("./cmux/backend.ts")).CmuxBackend(choice.cmuxSocket);
  return new (await import("./headless/backend.ts")).HeadlessBackend(choice);
}

export async function describeCmux(socket: string | undefined): Promise<CmuxDescription> {
  return await (await import("./cmux/describe.ts")).describeCmux(socket);
}
