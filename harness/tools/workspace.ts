/** What the served workspace holds. */
import { specFiles } from "../support/project.ts";

export const HOSTILE = `</script><img src=x onerror="document.title='broken'">"&`;
export const SECRET = "kestrel-7731-hush";

export const FILES = {
  "tabspec.json": { site: "site", params: { house: "param-of-the-config" }, timeout: 240_000, secrets: ["SHOP_KEY"] },
  "site/index.html": "<title>Shop</title><h1>Shop</h1><button>Balance 4711</button>",
  ...specFiles({
    echo: `
      const { house, ...given } = params;
      display("hello " + given.name);
      if (given.hold) await wait(200_000);
      if (given.fail) {
        await tab.goto("/");
        await tab.screenshot();
        throw new Error("Sold out\\n" + await tab.text("button"));
      }
      return given;`,
    shop: `await tab.goto("/"); await tab.screenshot(); return await tab.title();`,
  }),
};

/** A tool's own page. It tries what a careless author might, and reports what came of each. */
export const OWN_PAGE = `<!doctype html>
<script src="./tabspec-tool.js"></script>
<style>button { color: rgb(1, 2, 3) }</style>
<button>Go</button><pre></pre>
<script>
  const outcome = (attempt) => Promise.try(attempt).then(() => "allowed", (error) => error.name);
  document.querySelector("button").onclick = async () => {
    const { run, get, cancel, wait, runAndWait } = TabspecTool;
    const seen = { value: (await runAndWait({ name: "own" }, { interval: 20 })).value };

    const { id } = await run({ hold: true });
    const stopping = new AbortController();
    const options = { interval: 1e6, signal: stopping.signal, onUpdate: () => stopping.abort() };
    seen.waiting = [await outcome(() => wait(id, options)), (await get(id)).status, (await cancel(id)).status];
    const ending = new AbortController();
    let held;
    await outcome(() => runAndWait({ hold: true }, { signal: ending.signal, onUpdate: (run) => ending.abort(held = run) }));
    seen.aborted = (await get(held.id)).status;

    TabspecTool = null;
    seen.frozen = [Object.isFrozen(TabspecTool), ...Object.keys(TabspecTool)];
    seen.refusals = [
      await get("nothing").catch((error) => error.status),
      await run({ name: "x".repeat(64000) }).catch((error) => error.status),
      await wait(id, { every: 1 }).catch((error) => error.message),
    ];
    seen.confined = [
      origin,
      document.referrer,
      await outcome(() => top.location.href),
      await outcome(() => sessionStorage.length),
      await outcome(() => fetch("/api/runs", { mode: "no-cors" })),
    ];
    seen.colour = getComputedStyle(document.querySelector("button")).color;
    document.querySelector("pre").textContent = JSON.stringify(seen);
  };
</script>`;
