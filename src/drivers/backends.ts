/** The one place that picks a driver. */
import type { Backend } from "../tab/driver.ts";

export interface BackendSettings {
  driver: "headless";
  browser?: string;
  headed: boolean;
  browserSandbox: boolean;
}

/** The browser starts on first use. */
export async function createBackend({ browser, headed, browserSandbox }: BackendSettings): Promise<Backend> {
  const { HeadlessBackend } = await import("./headless/backend.ts");
  return new HeadlessBackend({ path: browser, headed, sandbox: browserSandbox });
}
