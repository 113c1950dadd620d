import { startServer } from "../support/server.ts";

/** A site that holds scripts up. `gate()` gives `code` to wait with, a promise that it is `reached`, and `open`. */
export function startGates() {
  const page = () => new Response("<title>Home</title>", { headers: { "content-type": "text/html" } });
  const site = startServer({ "/": page });
  const gate = () => {
    const [reached, opened] = [Promise.withResolvers(), Promise.withResolvers()];
    const path = `/gate-${Object.keys(site.routes).length}`;
    site.routes[path] = () => {
      reached.resolve();
      opens.push(opened.resolve);
      return opened.promise.then(page);
    };
    return { code: `await tab.goto("${path}");`, reached: reached.promise, open: opened.resolve };
  };
  const opens = [];
  return {
    gate,
    args: ["--base-url", site.origin, "--timeout", "200000"],
    async [Symbol.asyncDispose]() {
      opens.forEach((open) => open());
      await site[Symbol.asyncDispose]();
    },
  };
}
