/** The same cases on both engines and in the oldest and the latest dialect, against the real command. */
import { startServer } from "../support/server.ts";
import { openTab, runHost } from "./client.ts";
import { ELEMENT_CASES } from "./element_cases.ts";
import { LAYOUT_CASES } from "./layout_cases.ts";
import { PAGE_CASES } from "./page_cases.ts";
import { SURFACE_CASES } from "./surface_cases.ts";

for (const engine of ["chromium", "webkit"]) {
  for (const dialect of ["latest", "0.64"]) {
    const ignore = engine === "webkit" && Deno.build.os !== "linux";
    Deno.test(`cmux-host on ${engine}, dialect ${dialect}`, { ignore }, async (test) => {
      await using site = startServer();
      await using host = await runHost(["--engine", engine, "--dialect", dialect]);
      await using tab = await openTab(host.socket);
      let pages = 0;
      const serve = (html, headers = {}) => {
        const path = `/page${++pages}`;
        site.routes[path] = () => new Response(html, { headers: { "content-type": "text/html", ...headers } });
        return site.origin + path;
      };
      /** Loads `html` in the shared tab, since a new one costs a process. */
      const show = async (html, headers) => {
        const url = serve(html, headers);
        await tab.ok("navigate", { url });
        await tab.until(`location.href === "${url}" && document.readyState === "complete"`);
        return url;
      };
      const context = { engine, isLatest: dialect === "latest", host, site, tab, serve, show };
      for (
        const [name, run] of Object.entries({
          ...SURFACE_CASES,
          ...PAGE_CASES,
          ...ELEMENT_CASES,
          ...context.isLatest && LAYOUT_CASES,
        })
      ) {
        await test.step(name, () => run(context));
      }
    });
  }
}
