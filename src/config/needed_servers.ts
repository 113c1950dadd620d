import { isLoopback } from "../base/loopback.ts";
import type { Config } from "./config.ts";
import { urlOf, type WebServerConfig } from "./web_server.ts";

function placeOf(url: string): string {
  const { hostname, port, protocol } = new URL(url);
  return `${isLoopback(hostname) ? "localhost" : hostname} ${port || protocol}`;
}

/** The config's servers, unless `flags` send the specs elsewhere. */
export function neededServers(config: Config, flags: Config): WebServerConfig[] {
  if (flags.webServer) return flags.webServer;
  const servers = config.webServer ?? [];
  // Beside the config's own site, a server is that site's back end.
  if (flags.site) return config.site ? servers : [];
  if (!flags.baseUrl) return servers;
  const ours = [...servers.map(urlOf), ...config.baseUrl ? [config.baseUrl] : []].map(placeOf);
  return ours.includes(placeOf(flags.baseUrl)) ? servers : [];
}
