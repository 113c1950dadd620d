/**
 * Whether `url` is on one of `hosts`, each `name`, `*.name` or either with a port.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert(isAllowed(["*.shop.test:443"], "https://cdn.shop.test/a.js"));
 * assert(!isAllowed(["*.shop.test", "shop.test:8080"], "https://shop.test/"));
 * ```
 */
export function isAllowed(hosts: readonly string[], url: string): boolean {
  const { hostname, port } = hostAndPort(url);
  return hosts.some((host) => {
    const [, name, wantedPort] = /^(.*?)(?::(\d+))?$/.exec(host.toLowerCase())!;
    return (wantedPort ?? port) === port &&
      (name!.startsWith("*.") ? hostname.endsWith(name!.slice(1)) : hostname === name);
  });
}

export function hostAndPort(url: string): { hostname: string; port: string } {
  const { hostname, port, protocol } = new URL(url);
  return { hostname, port: port || (/^(https|wss):/.test(protocol) ? "443" : "80") };
}
