/** Asks a server whether it is up. */
import { messageOf } from "../../base/errors.ts";
import type { WebServerConfig } from "../../config/web_server.ts";

/** Not `fetch`, which would ask the environment's proxy and refuses some ports. */
async function statusOf(url: URL, signal: AbortSignal, rejectUnauthorized: boolean): Promise<number> {
  const { get } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  return await new Promise((resolve, reject) => {
    get(url, { agent: false, signal, ...{ rejectUnauthorized }, headers: { accept: "*/*" } }, (response) => {
      resolve(response.statusCode!);
      response.destroy();
    }).on("error", reject);
  });
}

async function connects(port: number, signal: AbortSignal): Promise<boolean> {
  const tries = ["127.0.0.1", "::1"].map(async (hostname) => (await Deno.connect({ hostname, port, signal })).close());
  return await Promise.any(tries).then(() => true, () => false);
}

export interface Answer {
  state: "up" | "unready" | "down";
  detail: string;
}

/** Up is what Playwright takes for it: a port that accepts, or a status below 404. */
export async function probe({ url, port, ignoreHTTPSErrors }: WebServerConfig, signal: AbortSignal): Promise<Answer> {
  if (url === undefined && port === undefined) {
    return { state: "unready", detail: "it has not written what is waited for" };
  }
  if (url === undefined) {
    const isOpen = await connects(port!, signal);
    return isOpen ? { state: "up", detail: "it accepts connections" } : { state: "down", detail: "nothing listens" };
  }
  try {
    const target = new URL(url);
    let status = await statusOf(target, signal, !ignoreHTTPSErrors);
    if (status === 404 && target.pathname === "/") {
      status = await statusOf(new URL("/index.html", url), signal, !ignoreHTTPSErrors);
    }
    return { state: status < 404 ? "up" : "unready", detail: `it answers with status ${status}` };
  } catch (error) {
    if (signal.aborted) return { state: "unready", detail: "it does not answer" };
    const isRefused = (error as { code?: string }).code === "ECONNREFUSED";
    return { state: "down", detail: isRefused ? "nothing listens" : messageOf(error) };
  }
}
